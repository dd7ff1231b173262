"""Made-up names, numbers, dates and places, and the templates that they are written into.

Every function draws from the `random.Random` that it is given, and from nothing else.
"""

from deid_audit.surrogates.dates import number_in_words, write_date
from deid_audit.surrogates.lists import faker_list, own_list, read_lists, shuffled_cycle
from deid_audit.surrogates.names import Person, invented_name, name_pool, origins, person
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
from deid_audit.surrogates.templates import (
    Agreement,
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
from deid_audit.surrogates.words import (
    frequent_words,
    job,
    known_jobs,
    ordinary_words,
    titles,
    verb_forms,
)
