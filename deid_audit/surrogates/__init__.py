"""Made-up names, numbers, dates and places to swap into notes.

Every function draws from the `random.Random` that it is given, and from nothing else.
"""

from deid_audit.surrogates.dates import number_in_words, write_date
from deid_audit.surrogates.jobs import job, known_jobs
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
from deid_audit.surrogates.ordinary_words import frequent_words, titles, verb_forms
from deid_audit.surrogates.places import known_countries, known_towns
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
