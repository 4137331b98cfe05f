"""examples/go/vad and examples/c/vad.c, on made-up weights and on Silero's own."""

import os
import struct
import subprocess
import wave

import numpy as np
import pytest
import safetensors.torch
import torch

from bench.streaming import silero
from support import ROOT

INCLUDE, LIB = ROOT / "capi/include", ROOT / "build/dev/lib"
LINK = f"-L{LIB} -Wl,-rpath,{LIB} -lpullback"
CHUNK = silero.CHUNK
CONVOLUTIONS = {
    "conv1": (128, 129, 3),
    "conv2": (64, 128, 3),
    "conv3": (64, 64, 3),
    "conv4": (128, 64, 3),
    "final_conv": (1, 128, 1),
}
SHAPES = {
    "stft_conv.weight": (258, 1, 256),
    **{f"{name}.weight": shape for name, shape in CONVOLUTIONS.items()},
    **{f"{name}.bias": shape[:1] for name, shape in CONVOLUTIONS.items()},
    **{f"lstm_cell.weight_{source}": (512, 128) for source in ("ih", "hh")},
    **{f"lstm_cell.bias_{source}": (512,) for source in ("ih", "hh")},
}
NOISE = np.random.default_rng(0).integers(-32768, 32768, 9 * CHUNK + 100, dtype="<i2")


def go(*arguments):
    flags = {"PKG_CONFIG": "true", "CGO_CFLAGS": f"-O2 -I{INCLUDE}", "CGO_LDFLAGS": LINK}
    subprocess.run(
        ["go", *arguments], cwd=ROOT / "examples/go/vad", env=os.environ | flags, check=True
    )


@pytest.fixture(scope="module", params=["go", "c"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp(request.param) / "vad"
    if request.param == "go":
        go("build", "-o", path)
    else:
        sndfile = subprocess.check_output(
            ["pkg-config", "--cflags", "--libs", "sndfile"], text=True
        )
        flags = f"-std=c99 -Wall -Wextra -Werror -I{INCLUDE} {LINK} {sndfile}".split()
        subprocess.run(["cc", ROOT / "examples/c/vad.c", "-o", path, *flags], check=True)
    return path


def made_up_weights():
    torch.manual_seed(0)
    return {name: 0.12 * torch.randn(shape) for name, shape in SHAPES.items()}


@pytest.fixture(scope="module")
def weights():
    return made_up_weights()


@pytest.fixture
def run(program, tmp_path):
    """Runs the program on a dict of weights and the bytes of a sound file."""

    def run(weights, sound, *flags, piped=False):
        safetensors.torch.save_file(weights, tmp_path / "weights")
        (path := tmp_path / "100%s.wav").write_bytes(sound)
        command = [program, *flags, tmp_path / "weights", "/dev/stdin" if piped else path]
        return subprocess.run(command, input=sound if piped else None, capture_output=True)

    return run


def printed(done):
    assert done.returncode == 0, done.stderr
    return np.array(done.stdout.split(), float)


def refusal(done):
    assert done.returncode == 1 and not done.stdout
    return done.stderr.decode()


def chunk(name, body, size=None):
    return (
        name + struct.pack("<I", len(body) if size is None else size) + body + bytes(len(body) % 2)
    )


def header(tag=1, channels=1, rate=16000, bits=16, extra=b""):
    frame = channels * bits // 8
    return chunk(
        b"fmt ", struct.pack("<HHIIHH", tag, channels, rate, rate * frame, frame, bits) + extra
    )


def extensible(tag=1, bits=16):
    guid = struct.pack("<H", tag) + bytes.fromhex("000000001000800000aa00389b71")
    return header(0xFFFE, bits=bits, extra=struct.pack("<HHI", 22, bits, 4) + guid)


def riff(*chunks, size=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), size)


def data(samples=NOISE, size=None):
    return chunk(b"data", samples.astype("<i2").tobytes(), size)


TAGS = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"data\0") + chunk(b"ISFT", b"Lavf61.7.100\0"))
AS_SAVED = {
    "plain": riff(header(), data()),
    "long-header": riff(header(extra=bytes(2)), chunk(b"fact", bytes(4)), data()),
    "extensible": riff(extensible(), data()),
    "tags-before": riff(header(), TAGS, data()),
    "tags-after": riff(header(), data(), TAGS),
    "odd-junk-first": riff(chunk(b"JUNK", bytes(27)), header(), data()),
    "streamed-by-ffmpeg": riff(header(), TAGS, data(size=0xFFFFFFFF), size=0xFFFFFFFF),
    "streamed-by-sox": riff(header(), data(size=0x7FFFF000), size=0x7FFFF024),
    "streamed-with-zeros": riff(header(), data(size=0), size=0),
    "never-closed": riff(header(), TAGS, data(size=0), size=36 + len(TAGS)),
    "cut-in-a-sample": riff(header(), data(np.append(NOISE, 7)))[:-1],
}


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("kind", AS_SAVED)
def test_the_probabilities_are_pytorchs_however_the_file_was_saved(run, weights, kind, piped):
    want = silero.probabilities(weights, torch.tensor(NOISE)).numpy()
    assert np.ptp(want) > 0.1
    got = printed(run(weights, AS_SAVED[kind], "-probabilities", piped=piped))
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-5)


def test_a_file_without_samples_has_no_speech(run, weights):
    assert printed(run(weights, riff(header(), data(NOISE[:0])), "-probabilities")).size == 0


UNSUITABLE = {
    "rate": (riff(header(rate=44100), data()), "44100 Hz"),
    "stereo": (riff(header(channels=2), data()), "2 channel"),
    "8-bit": (riff(header(bits=8), data()), " 8"),
    "24-bit": (riff(extensible(bits=24), data()), " 24"),
    "float": (riff(header(tag=3, bits=32), data()), " 32"),
    "mu-law": (riff(header(tag=7, bits=8), data()), "expected 16000 Hz, mono, 16-bit PCM"),
    "empty": (b"", "not a WAV"),
    "text": (b"<html>Not found</html>" * 9, "not a WAV"),
    "cut-in-the-header": (AS_SAVED["plain"][:30], "not a WAV"),
    "no-data": (riff(header(), TAGS), "not a WAV"),
}


@pytest.mark.parametrize("kind", UNSUITABLE)
def test_other_sound_is_refused_with_the_way_to_convert_it(run, weights, kind):
    sound, cause = UNSUITABLE[kind]
    message = refusal(run(weights, sound))
    assert "100%s.wav" in message and cause in message and "ffmpeg -i INPUT -ar 16000" in message


def test_another_models_weights_are_refused(run, weights):
    fewer = {name: weight for name, weight in weights.items() if name != "conv3.bias"}
    assert "conv3.bias" in refusal(run(fewer, AS_SAVED["plain"]))
    wider = weights | {"conv2.weight": torch.zeros(64, 130, 3)}
    assert "130" in refusal(run(wider, AS_SAVED["plain"]))


def level_meter():
    """Weights whose probability follows a sample of the chunk, from 0.12 up to 0.73."""
    w = {name: torch.zeros(shape) for name, shape in SHAPES.items()}
    w["stft_conv.weight"][0, 0, 128] = 1
    for layer in ("conv1", "conv2", "conv3", "conv4"):
        w[f"{layer}.weight"][0, 0, 1] = 1
    w["lstm_cell.bias_ih"][:] = torch.tensor([20.0, -20, 0, 20]).repeat_interleave(
        128
    )  # No memory.
    w["lstm_cell.weight_ih"][256, 0] = 0.01  # Where tanh is linear.
    w["final_conv.weight"][0, 0, 0], w["final_conv.bias"][0] = 300, -2
    return w


# A character for each chunk of 32 ms: speech, doubt and silence.
LEVELS = {"#": 32767, "?": 18500, ".": 0}
SEGMENTS = {
    "..########......": [(0.034, 0.350)],
    "..#######.......": [],  # Under 250 ms.
    "########....####.....": [(0, 0.542)],  # The pause is too short.
    "########.....########": [(0, 0.286), (0.386, 0.672)],
    "??????????......": [],  # Doubt starts nothing,
    "##??????????.....": [(0, 0.414)],  # and ends nothing,
    "########.???.": [(0, 0.286)],  # not even a pause.
    "########..": [(0, 0.320)],
}


@pytest.mark.parametrize("chunks", SEGMENTS)
def test_chunks_join_into_segments(run, chunks):
    samples = np.repeat([LEVELS[each] for each in chunks], CHUNK)
    got = printed(run(level_meter(), riff(header(), data(samples))))
    assert got.tolist() == [time for segment in SEGMENTS[chunks] for time in segment]


def test_go_allocates_nothing_in_a_chunk(weights, tmp_path):
    safetensors.torch.save_file(weights, tmp_path / "weights")
    go("test", "-count=1", "./silero", "-weights", tmp_path / "weights")


# ---- The published model, on real speech


@pytest.fixture(scope="module")
def speech():
    """Ten recordings, each followed by a second of faint noise."""
    folder = silero.DOWNLOADS / "pocketsphinx-testdata"
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", folder.name], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder], check=True)
    parts, random = [], np.random.default_rng(0)
    for path in sorted(folder.rglob("*.wav")):
        with wave.open(str(path)) as file:
            parts.append(np.frombuffer(file.readframes(file.getnframes()), "<i2"))
        parts.append(random.integers(-30, 30, 16000, dtype="<i2"))
    return np.concatenate(parts)


@pytest.fixture(scope="module")
def theirs(speech):
    """The probabilities and the segments of the makers' own code, on ONNX Runtime."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(silero.package("onnxruntime", "1.29.0"))
        patch.syspath_prepend(silero.published().parent)
        import silero_vad

        model, sound = silero_vad.load_silero_vad(onnx=True), torch.tensor(speech / 32768).float()
    segments = silero_vad.get_speech_timestamps(sound, model)
    times = [segment[side] / 16000 for segment in segments for side in ("start", "end")]
    return model.audio_forward(sound, 16000)[0].numpy(), times


@pytest.mark.models
def test_the_published_model_gives_its_makers_results(run, speech, theirs):
    weights = safetensors.torch.load_file(silero.published() / "data/silero_vad_16k.safetensors")
    sound, (probabilities, times) = riff(header(), data(speech)), theirs
    got = printed(run(weights, sound, "-probabilities"))
    print(f"{len(got)} chunks differ by at most {abs(got - probabilities).max():.1e}")
    np.testing.assert_allclose(got, probabilities, rtol=0, atol=1e-5)
    assert len(times) >= 20
    np.testing.assert_allclose(printed(run(weights, sound)), times, rtol=0, atol=0.001)
