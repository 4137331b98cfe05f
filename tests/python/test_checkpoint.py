"""What a checkpoint holds, against the reference package in both directions."""

import json
import mmap
import random
import struct

import numpy as np
import pytest
import safetensors
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import pullback

DTYPES = [
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "bfloat16", "float32", "float64", "complex64", "float4_e2m1fn_x2"),
    *(f"float8_{kind}" for kind in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


def file_of(header, data=b""):
    header = header if isinstance(header, bytes) else header.encode()
    return struct.pack("<Q", len(header)) + header + data


def entry(dtype='"U8"', shape="[1]", offsets="[0,1]", more=""):
    return f'{{"dtype":{dtype},"shape":{shape},"data_offsets":{offsets}{more}}}'


def one(data=b"\7", **fields):
    return file_of(f'{{"a":{entry(**fields)}}}', data)


def as_lists(tensors):
    return {name: np.asarray(tensor).tolist() for name, tensor in tensors.items()}


def contents(tensors):
    tensors = {name: torch.from_dlpack(tensor) for name, tensor in tensors.items()}
    return {
        name: (each.dtype, each.shape, each.reshape(-1).view(torch.uint8).tolist())
        for name, each in tensors.items()
    }


def test_every_dtype_crosses_to_the_reference_and_back(path):
    bits = torch.randint(256, (3, 40), dtype=torch.uint8, generator=torch.manual_seed(0))
    tensors = {name: bits.view(getattr(torch, name))[:, :5].clone() for name in DTYPES}
    tensors |= {"scalar": torch.tensor(1.5), "empty": torch.zeros(0, 3)}
    pullback.save(path, tensors)
    assert contents(safetensors.torch.load_file(path)) == contents(tensors)
    safetensors.torch.save_file(tensors, path)
    assert contents(pullback.load(path)) == contents(tensors)


def test_a_file_is_byte_for_byte_the_references_when_the_order_is(path):
    tensors = {"b": torch.arange(3), "a": torch.ones(2, 1), "c": torch.tensor([True])}
    pullback.save(path, tensors, {"format": "pt"})
    assert path.read_bytes() == safetensors.torch.save(tensors, {"format": "pt"})


def test_the_order_is_kept_and_the_data_aligned(path):
    tensors = {name: np.ones(3, name) for name in ("uint8", "float32", "int16", "float64")}
    pullback.save(path, tensors)
    assert list(pullback.load(path)) == list(tensors)
    (length,) = struct.unpack_from("<Q", data := path.read_bytes())
    for name, fields in json.loads(data[8 : 8 + length]).items():
        assert (8 + length + fields["data_offsets"][0]) % tensors[name].itemsize == 0


def test_any_text_is_a_name_a_key_or_a_value(path):
    texts = st.text() | st.sampled_from(['"\\', "a\0b", "%s%n{0}", "\n\t", "😀", "\ufeff", "dtype"])

    @settings(max_examples=25)
    @given(st.lists(texts, unique=True, max_size=4), st.dictionaries(texts, texts, max_size=4))
    def check(names, metadata):
        tensors = {name: torch.tensor([place]) for place, name in enumerate(names)}
        pullback.save(path, tensors, metadata)
        assert as_lists(pullback.load(path)) == as_lists(tensors)
        assert pullback.load_metadata(path) == metadata
        with safetensors.safe_open(path, "pt") as theirs:
            assert (set(theirs.keys()), theirs.metadata() or {}) == (set(names), metadata)

    check()


def test_views_and_shared_memory_are_saved_as_their_values(path):
    base = np.array([[1, 2, 3], [4, 5, 6]], "float32")
    large = np.arange(3 * 1100 * 500, dtype="float64").reshape(3, 1100, 500)  # In several pieces.
    tensors = {
        "base": base,
        "tied": base,
        "transposed": base.T,
        "reversed": base[::-1, ::-2],
        "broadcast": np.broadcast_to(base[0], (2, 3)),
        "scalar": np.float32(2),
        "large": large.transpose(0, 2, 1)[None, :, ::-1],
        "long": large.reshape(-1)[::2],
    }
    pullback.save(path, tensors)
    loaded = pullback.load(path)
    assert np.asarray(loaded["transposed"]).ravel().tolist() == [1, 4, 2, 5, 3, 6]
    for name, tensor in tensors.items():
        assert np.array_equal(loaded[name], tensor), name


def test_a_models_own_tensors_are_saved_as_they_are(path):
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 2), torch.nn.BatchNorm2d(3))
    model = model.to(memory_format=torch.channels_last)
    pullback.save(path, model.state_dict(keep_vars=True))
    assert as_lists(safetensors.torch.load_file(path)) == as_lists(model.state_dict())


def test_tensors_are_writable_aligned_and_apart_from_their_source(path):
    pullback.save(path, {"a": np.ones(3, "uint8"), "b": np.ones(1)})
    data = path.read_bytes()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        spread = np.repeat(np.frombuffer(data, "uint8"), 2)[::2]
        for source in (path, str(path), data, bytearray(data), mapped, memoryview(spread)):
            for tensor in pullback.load(source).values():
                assert isinstance(tensor, pullback.Tensor)
                array = np.asarray(tensor)
                assert array.ctypes.data % 64 == 0 and array.all()
                array[:] = 0


def test_metadata_needs_no_tensor_and_may_be_empty(path):
    for metadata in ({"k": "v"}, {}, None):
        pullback.save(path, {}, metadata)
        assert safetensors.deserialize(path.read_bytes()) == []
        assert (pullback.load(path), pullback.load_metadata(path)) == ({}, metadata or {})


A = f'"a":{entry()}'
EMPTY = entry(shape="[0]", offsets="[1,1]")
ACCEPTED = {
    "whitespace": file_of(f" \t\r\n{{\n{A}\t}} \t\r\n", b"\7"),
    "empty metadata": file_of(f'{{"__metadata__":{{}},{A}}}', b"\7"),
    "null metadata, last": file_of(f'{{{A},"__metadata__":null}}', b"\7"),
    "escapes": file_of(f'{{"\\u0061":{entry()},"\\ud83d\\ude00\\u0000\\\\":{EMPTY}}}', b"\7"),
    "empty tensors at one offset": file_of(f'{{"c":{EMPTY},"":{EMPTY},{A}}}', b"\7"),
    "unknown fields": one(more=',"x":[1.5,-1,{"dtype":null,"shape":[[]]}],"x":{"y":true},"z":""'),
    "fields in any order": file_of('{"a":{"data_offsets":[0,1],"shape":[1],"dtype":"U8"}}', b"\7"),
    "a length that spells a pickle": file_of(f"{{{A}}}".ljust(0x280), b"\7"),
    "a length that spells gzip": file_of(f"{{{A}}}".ljust(0x088B1F), b"\7"),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_what_the_reference_accepts_loads(case):
    loaded = pullback.load(ACCEPTED[case])
    assert set(loaded) == {name for name, _ in safetensors.deserialize(ACCEPTED[case])}
    assert as_lists(loaded)["a"] == [7]
    assert pullback.load_metadata(ACCEPTED[case]) == {}


def test_misaligned_data_loads():
    header = f"""{{"b":{entry('"F32"', offsets="[1,5]")},{A}}}"""
    data = file_of(header, b"\7" + struct.pack("<f", 1.5))
    assert as_lists(pullback.load(data)) == {"a": [7], "b": [1.5]}


def two(offsets, data):
    return file_of(f'{{{A},"b":{entry(offsets=offsets)}}}', data)


DAMAGED = [
    (b"", "it is empty"),
    (b"\2\0\0", "truncated: there are 3 bytes"),
    (bytes(100), "header's length is 0"),
    (struct.pack("<Q", 100_000_001) + b"{}", "length is 100000001, expected 1 to 100000000"),
    (b"\xff" * 9, "length is 18446744073709551615"),
    (struct.pack("<Q", 100_000_000) + b"{}", "truncated: there are 2 bytes of its header"),
    (one(b""), "truncated: there are 0 bytes of data, expected 1"),
    (one(b"\7\n"), "trailing bytes"),
    (file_of(b"\xef\xbb\xbf{}"), "byte-order mark"),
    (file_of(b"{}\0\0"), "a NUL"),
    (file_of("    "), "not valid JSON"),
    (file_of("{} {}"), "not valid JSON, at byte 4"),
    (file_of('{"a":'), "not valid JSON"),
    (file_of(b'{"\xff":1}'), "ill-formed UTF-8"),
    (file_of('{"\\ud800":1}'), "surrogate"),
    (file_of('{"a\n":1}'), "control character"),
    (file_of("[]"), "header is an array, expected an object"),
    (file_of('{"a":1}'), 'tensor "a" is a number, expected an object'),
    (file_of('{"a":{}}'), 'tensor "a" has no dtype'),
    (file_of('{"a":{"dtype":"U8","shape":[0]}}'), "has no data_offsets"),
    (one(more=',"shape":[1]'), "duplicate shape"),
    (one(more=',"x":' + "[" * 200 + "]" * 200), "nests more than 128 deep"),
    (one(more=',"x":1e999'), "number overflow"),
    (one(dtype='"u8"'), 'unknown dtype "u8"'),
    (one(dtype='"C128"'), 'unknown dtype "C128"'),
    (one(dtype="8"), "a number for its dtype, expected a string"),
    (one(shape="null"), "null for its shape, expected an array"),
    (one(shape="[-1]"), "a negative number in its shape"),
    (one(shape="[1.0]"), "1.0 in its shape"),
    (one(shape="[[1]]"), "an array in its shape"),
    (one(shape="[01]"), "not valid JSON"),
    (one(offsets="[0,1e0]"), "1e0 in its data_offsets"),
    (one(offsets="[1]"), "fewer than 2 data_offsets"),
    (one(offsets="[0,1,1]"), "more than 2 data_offsets"),
    (one(offsets="[1,0]"), "expected them 1 bytes apart"),
    (one(bytes(8), dtype='"F32"', shape="[3]", offsets="[0,8]"), "expected them 12 bytes apart"),
    (one(b"", shape=f"[{2**32},{2**32},0]", offsets="[0,0]"), "overflows"),
    (one(b"", dtype='"F64"', shape=f"[{2**61}]", offsets="[0,0]"), "overflows"),
    (one(shape=f"[{2**50}]", offsets=f"[0,{2**50}]"), "truncated"),
    (one(dtype='"F4"'), "not a whole number of bytes"),
    (one(b"\7\7", offsets="[1,2]"), "gap"),
    (two("[0,1]", b"\7"), "overlaps"),
    (two("[2,3]", b"\7\7\7"), '"b" begins at offset 2, expected 1'),
    (file_of('{"__metadata__":[]}'), "__metadata__ is an array"),
    (file_of('{"__metadata__":{"k":1}}'), 'metadata "k" is a number, expected a string'),
    (file_of('{"__metadata__":{"k":null}}'), 'metadata "k" is null'),
    (file_of('{"__metadata__":{"k":{}}}'), 'metadata "k" is an object'),
    (file_of('{"__metadata__":{},"__metadata__":{}}'), "duplicate __metadata__"),
]
# The reference takes these.
BEYOND_OUR_RULES = [
    (file_of(f"{{{A},{A}}}", b"\7"), 'name "a" is a duplicate'),
    (file_of('{"__metadata__":{"k":"1","\\u006b":"2"}}'), 'key "k" is a duplicate'),
    (one(shape=[1] * 33), "rank above 32"),
    (one(b"", shape=f"[0,{2**64 - 1}]", offsets="[0,0]"), f"{2**64 - 1} in its shape"),
]


@pytest.mark.parametrize(
    ("data", "cause"), DAMAGED + BEYOND_OUR_RULES, ids=lambda it: it if isinstance(it, str) else ""
)
def test_a_damaged_file_is_refused_with_the_cause(data, cause):
    for read in (pullback.load, pullback.load_metadata):
        with pytest.raises(pullback.ArgumentError, match=f"^{read.__name__}: data: .*{cause}"):
            read(data)
    assert (their_tensors(data) is None) == ((data, cause) in DAMAGED)


def their_tensors(data):
    try:
        return {name: bytes(fields["data"]) for name, fields in safetensors.deserialize(data)}
    except safetensors.SafetensorError:
        return None


def test_we_and_the_reference_agree_on_files_with_a_byte_changed():
    tensors = {"w": torch.ones(2, 3), "bias": torch.arange(2), "é": torch.zeros(0, 5)}
    sound, dice, accepted = safetensors.torch.save(tensors, {"k": "v\n"}), random.Random(0), 0
    for _ in range(5000):
        data = bytearray(sound)
        data[dice.randrange(len(data))] = dice.choice(b'0123456789-.e,:"\\[]{} \n\0\xff\xc3nIUF')
        try:
            ours = {name: np.asarray(it).tobytes() for name, it in pullback.load(data).items()}
            accepted += 1
        except pullback.ArgumentError:
            ours = None
        assert ours == their_tensors(bytes(data)), data
    assert 500 < accepted < 4500


@pytest.mark.parametrize(("dtype", "shape"), [("F6_E2M3", [4]), ("F4", [2, 3])])
def test_elements_that_are_not_whole_bytes_leave_only_the_metadata_readable(dtype, shape):
    data = one(bytes(3), dtype=f'"{dtype}"', shape=shape, offsets="[0,3]")
    assert pullback.load_metadata(data) == {}
    with pytest.raises(pullback.UnsupportedError, match=f'^load: data: tensor "a" is {dtype}'):
        pullback.load(data)


def test_a_message_shows_a_name_escaped_and_cut_short():
    with pytest.raises(pullback.ArgumentError) as caught:
        pullback.load(file_of('{"\\u001b%s\\u0000' + "é" * 10_000 + '":1}'))
    assert str(caught.value).startswith('load: data: tensor "\\u001b%s\\u0000éé')
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize(
    ("tensors", "metadata", "cause"),
    [
        ({"__metadata__": np.ones(1)}, None, "named __metadata__, which the format reserves"),
        ({"z": np.ones(1, "complex128")}, None, 'tensor "z" is complex128'),
        ({"w": [1.0]}, None, r"tensors\['w'\] has type list"),
        ({"w": None}, None, r"tensors\['w'\] has type NoneType"),
        ({1: np.ones(1)}, None, "a name in tensors has type int"),
        ({"\ud800": np.ones(1)}, None, "not valid UTF-8"),
        ([np.ones(1)], None, "tensors has type list, expected a dict"),
        ({}, {"step": 3}, r"metadata\['step'\] has type int, expected a str"),
        ({}, {"k": "\udfff"}, "not valid UTF-8"),
    ],
)
def test_a_refused_save_writes_nothing(tensors, metadata, cause, path):
    with pytest.raises(pullback.ArgumentError, match=f"^save: .*{cause}"):
        pullback.save(path, tensors, metadata)
    assert list(path.parent.iterdir()) == []
