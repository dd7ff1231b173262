"""What identifiers are and how notes write them: labels, names, sex, ages, dates, countries."""

from deid_audit.identifiers.ages import OLDEST, Age, is_unit, read_age
from deid_audit.identifiers.countries import is_country_code, read_country, stated_country
from deid_audit.identifiers.dates import (
    MONTHS,
    ORDERS,
    ROMAN_MONTHS,
    WrittenDate,
    first_date,
    holds_date,
    read_date,
    replace_dates,
)
from deid_audit.identifiers.gender import Agreement, is_of_a_relative, sex_by_wording
from deid_audit.identifiers.known.finding import KNOWN_KINDS, KnownIdentifier, find_known
from deid_audit.identifiers.labels import (
    COUNTED_TIERS,
    MEDDOCAN_LABELS,
    TIERS,
    UNKNOWN_KIND,
    Kinds,
    closest_label,
    is_catch_all,
    kind_of,
    label_key,
    subkinds_of,
)
from deid_audit.identifiers.mentions import Mention, MentionKind, mentions_of
from deid_audit.identifiers.name_lists import (
    NameList,
    read_name_lists,
    shipped_lists,
    shipped_origins,
)
from deid_audit.identifiers.names import NameParts, name_mentions, name_parts
from deid_audit.identifiers.sex import FEMALE, MALE, read_mention, read_sex
from deid_audit.identifiers.visibility import Visibility
from deid_audit.identifiers.words import (
    LEADING_TITLE,
    PARTICLES,
    TITLES,
    WORD,
    cased_like,
    kinship_words,
    number_in_words,
    number_words,
    overlaps,
    words_of,
)
