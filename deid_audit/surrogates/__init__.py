"""Made-up names, numbers, dates and places, and the templates that they are written into.

Every function draws from the `random.Random` that it is given, and from nothing else.
"""

from deid_audit.surrogates.dates import write_date
from deid_audit.surrogates.lists import (
    faker_list,
    frequent_words,
    job,
    known_jobs,
    ordinary_words,
    own_list,
    read_lists,
    shuffled_cycle,
    titles,
    verb_forms,
)
from deid_audit.surrogates.names import (
    Person,
    invented_name,
    name_pool,
    origins,
    person,
    spliced_name,
)
from deid_audit.surrogates.numbers import (
    CONSONANTS,
    from_pattern,
    in_thousands,
    write_cuil,
    write_curp,
    write_dni,
    write_nie,
    write_peruvian_dni,
    write_rut,
)
from deid_audit.surrogates.places import email_address, known_countries, known_towns, web_address
from deid_audit.surrogates.rewriting.ages import age_of, can_move
from deid_audit.surrogates.rewriting.rewriter import Rewriter
from deid_audit.surrogates.rewriting.sources import Passage, Source
from deid_audit.surrogates.templates import (
    Nodes,
    Placeholder,
    Text,
    capitalized,
    expand,
    expand_text,
    fix_wording,
    merge_text,
    parse,
    scan,
    text_and_spans,
)
