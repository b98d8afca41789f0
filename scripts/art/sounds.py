"""The demo's sounds and music, from sine waves and noise."""

import io
import math
import struct
import subprocess
import wave
from random import Random

RATE = 22050


def hertz(semitones):
    """From the A above middle C."""
    return 440 * 2 ** (semitones / 12)


def tone(start, end, seconds, decay=5.0, overtones=((1, 1), (2, 0.25), (3, 0.1))):
    """Glides between two frequencies while it dies away."""
    count, phase, samples = int(seconds * RATE), 0, []
    for index in range(count):
        share = index / count
        phase += math.tau * start * (end / start) ** share / RATE
        level = min(index / 60, 1, (1 - share) * 20) * math.exp(-decay * share)
        samples.append(level * sum(gain * math.sin(phase * ratio) * level ** (ratio > 1) for ratio, gain in overtones))
    return samples


def noise(seconds, brightness, swell=0.02):
    random, count, value, samples = Random(1), int(seconds * RATE), 0, []
    for index in range(count):
        value += brightness * (random.uniform(-1, 1) - value)
        samples.append(value * min(index / count / swell, 1) * (1 - index / count) ** 2)
    return samples


def marimba(semitones, seconds=0.5):
    return tone(hertz(semitones), hertz(semitones), seconds, overtones=((1, 1), (4, 0.3)))


def mix(parts, loop_seconds=None):
    """Each part is a start in seconds, a volume and samples. In a loop, what runs over the end goes to the start."""
    length = int(loop_seconds * RATE) if loop_seconds else max(int(at * RATE) + len(it) for at, _, it in parts)
    mixed = [0] * length
    for at, volume, samples in parts:
        for index, sample in enumerate(samples, int(at * RATE)):
            mixed[index % length] += volume * sample
    return mixed


def phrase(notes, gap):
    return mix([(gap * index, 1, marimba(note)) for index, note in enumerate(notes)])


def fire():
    """A loop of crackles over a low roar."""
    random = Random(4)
    crackles = [(random.uniform(0, 1.5), random.uniform(0.1, 0.6), noise(0.012, 0.8)) for _ in range(16)]
    return mix([(0.25 * step, 1, noise(0.75, 0.03, 0.4)) for step in range(6)] + crackles, 1.5)


def music():
    eighth, rest = 60 / 124 / 2, None
    tune = [
        [3, rest, 7, 10, rest, 7, 12, 10], [7, rest, 3, rest, 0, 3, 7, rest], [8, rest, 12, 15, rest, 12, 8, 7],
        [5, rest, 10, rest, 5, 2, -2, rest], [3, rest, 7, 10, rest, 7, 15, 12], [12, rest, 7, rest, 3, 7, 12, rest],
        [8, 12, 8, 5, rest, 5, 10, 5], [3, rest, rest, -2, 3, rest, rest, rest],
    ]
    roots, parts = [3, 0, -4, -2, 3, 0, -7, 3], []
    for bar, (notes, root) in enumerate(zip(tune, roots)):
        for step, note in enumerate(notes):
            at = (bar * 8 + step) * eighth
            if note is not None:
                parts += [(at, 0.5, marimba(note)), (at + 3 * eighth, 0.12, marimba(note))]
            if step in (0, 3, 4, 6):
                bass = hertz(root - 24 + 7 * (step == 6))
                parts.append((at, 0.5, tone(bass, bass, 0.45, 3)))
            parts.append((at, 0.55, tone(130, 45, 0.14)) if step % 4 == 0 else (at, 0.1 + 0.1 * (step % 4 == 2), noise(0.06, 0.9)))
    return mix(parts, 64 * eighth)


def wav(samples):
    file, gain = io.BytesIO(), 0.5 * 32767 / max(map(abs, samples))
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes(b"".join(struct.pack("<h", round(sample * gain)) for sample in samples))
    return file.getvalue()


def files():
    effects = {
        "jump": tone(280, 620, 0.16, 2.5),
        "swing": noise(0.28, 0.2, 0.4),
        "hit": mix([(0, 1, tone(240, 70, 0.18)), (0, 0.9, noise(0.1, 0.5))]),
        "hurt": tone(420, 110, 0.32, 2.5, ((1, 1), (3, 0.5), (5, 0.3))),
        "pop": tone(300, 1100, 0.1, 3),
        "gem": phrase([19, 26], 0.06),
        "heal": phrase([7, 10, 15, 19], 0.06),
        "wave": phrase([-2, 3, 10], 0.14),
        "won": phrase([3, 7, 10, 15, 10, 15, 19], 0.12),
        "lost": phrase([3, -1, -4, -9], 0.2),
        "fire": fire(),
        "creak": mix([(0.03 * step, 1 - step / 26, tone(150 + 9 * step, 120 + 9 * step, 0.05, 4, ((1, 1), (3, 0.7), (7, 0.4)))) for step in range(22)]),
        "tick": marimba(12, 0.14),
    }
    encode = ["oggenc", "--quiet", "--serial=1", "--quality=3", "--output=-", "-"]
    theme = subprocess.run(encode, input=wav(music()), stdout=subprocess.PIPE, check=True).stdout
    return [(f"sounds/{name}.wav", wav(samples)) for name, samples in effects.items()] + [("sounds/theme.ogg", theme)]
