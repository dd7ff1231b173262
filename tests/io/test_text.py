import pytest
from hypothesis import given
from hypothesis import strategies as st

import deid_audit as da
from deid_audit.io import BOM, decode_text, read_lines, read_text, use_encoding

NAME = "María Núñez Ibáñez"
SAVED = [
    ("utf-8", ""),
    ("utf-8", BOM),
    ("cp1252", ""),
    ("utf-16-le", BOM),
    ("utf-16-be", BOM),
    ("utf-16-le", ""),
    ("utf-16-be", ""),
]


@pytest.mark.parametrize(("encoding", "bom"), SAVED)
@pytest.mark.parametrize(
    "text",
    [
        "Sí",
        "Adrià",
        "BMI 31, Peña",
        "id;edad\r\n" + "70412;66\r\n" * 40,
        "<?xml version='1.0' encoding='UTF-16'?><a>Peña</a>",
        "Sin acentos.\n" * 30_000 + NAME,
        "x" * (2**17 - 1) + "ñ" * 2**17,
    ],
    ids=["short", "last accent", "magic", "numbers", "declared", "late accent", "at an edge"],
)
def test_a_text_reads_as_it_was_saved(tmp_path, text, encoding, bom):
    (path := tmp_path / "a.txt").write_bytes((bom + text).encode(encoding))
    assert read_text(path) == bom + text
    assert "".join(read_lines(path, keep_ends=True)) == text


@given(st.text("abnAÑ áéíóúüñç,.;019\r\n", min_size=1), st.sampled_from(SAVED))
def test_any_spanish_text_reads_as_it_was_saved(text, saved):
    encoding, bom = saved
    assert decode_text((bom + text).encode(encoding), "a.txt") == bom + text


@pytest.mark.parametrize("read", [read_text, lambda path: list(read_lines(path))])
@pytest.mark.parametrize("between", [1, 100_000])
@pytest.mark.parametrize("order", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_mixed_encodings_are_refused(tmp_path, read, between, order):
    (path := tmp_path / "a.txt").write_bytes((b"a\n" * between).join(map(NAME.encode, order)))
    with pytest.raises(da.InputError, match=r"a\.txt.*mixes encodings.*--encoding") as caught:
        read(path)
    assert "Mar" not in str(caught.value)


def test_a_bad_byte_is_named_by_its_place(tmp_path):
    good = (BOM + NAME + "\n").encode() * 9000
    (path := tmp_path / "a.txt").write_bytes(good + b"\xff\n")
    for read in (read_text, lambda path: list(read_lines(path))):
        with pytest.raises(da.InputError, match=f"byte {len(good)} is not valid"):
            read(path)


@pytest.mark.parametrize("encoding", ["cp850", "mac-roman", "iso-8859-15"])
def test_a_stated_encoding_leaves_unicode_files_alone(encoding):
    with use_encoding(encoding):
        assert {decode_text(NAME.encode(each), "a") for each in (encoding, "utf-8")} == {NAME}
    assert decode_text("5 €".encode("cp1252"), "a") == "5 €"


@pytest.mark.parametrize("in_config", [False, True])
def test_the_encoding_flag(cli, tmp_path, in_config):
    (notes := tmp_path / "notes").mkdir()
    (notes / "a.txt").write_bytes(f"Vino {NAME}.".encode("cp850"))
    (notes / "a.ann").write_bytes(f"T1\tNOMBRE 5 23\t{NAME}\n".encode("cp850"))
    (config := tmp_path / "c.toml").write_text("encoding = 'cp850'")
    flags = ["--config", config] if in_config else ["--encoding", "cp850"]
    assert cli("corpus", "convert", notes, "--out", tmp_path / "o.jsonl", *flags).status == 0
    assert [each.text for each in da.read_corpus(tmp_path / "o.jsonl")] == [f"Vino {NAME}."]


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding(cli, name):
    done = cli("corpus", "describe", "corpora/sample", "--encoding", name)
    assert (done.status, f"--encoding {name}: unknown" in done.err) == (2, True)


def test_a_redacted_copy_keeps_the_stated_encoding(cli, tmp_path):
    (note := tmp_path / "a.txt").write_bytes("Acudió IÑAKI, un niño.".encode("cp850"))
    flags = ["-a", "python:tests.support.capitals:find", "--encoding", "cp850"]
    assert cli("redact", note, "--out", tmp_path / "b.txt", *flags).status == 0
    assert (tmp_path / "b.txt").read_bytes().decode("cp850") == "Acudió X, un niño."
    assert "un niño" in cli("preview", note, *flags).out


def test_the_encoding_in_python(tmp_path):
    (table := tmp_path / "a.csv").write_bytes(f"id,text,spans\n1,{NAME},[]\n".encode("cp850"))
    assert [each.text for each in da.read_corpus(table, encoding="cp850")] == [NAME]
