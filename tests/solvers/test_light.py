"""Telling a shadow that moves from light that flickers."""

import numpy as np

from mdcore.trend.shadows import light_of, missing_light, steady_light

STEPS = sorted(range(-8, 9), key=abs)
AT_REST = [np.zeros((80, 160, 2), np.float32)] * len(STEPS)
GROUND = np.random.default_rng(0).uniform(80, 160, (80, 160, 4))


def lit(gain):
    return np.rint(GROUND * gain).astype(np.uint8)


def shadow(step, width=8):
    return 0.85 + 0.15 * np.tanh((np.arange(160)[:, None] - 80 - 3 * step) / width)


def test_a_smeared_shadow_gets_its_edge_back_despite_flicker_and_a_passer_by():
    random = np.random.default_rng(1)
    frames = [lit(shadow(step) * np.exp(random.normal(0, 0.08))) for step in STEPS]
    frames[0][20:40, 70:90] = 250
    lights = [steady_light(frame, lit(shadow(step))) for frame, step in zip(frames, STEPS, strict=True)]
    smeared = lit(shadow(0, 40))
    lacking = light_of(lit(shadow(0))) - light_of(smeared)
    assert (missing_light(smeared, lights, AT_REST, STEPS) - lacking).std() < 0.25 * lacking.std()


def test_dappled_light_is_not_followed():
    random = np.random.default_rng(2)
    dapples = (np.exp(0.1 * np.sin(np.arange(160)[:, None] / 6 + random.uniform(0, 7))) for _ in STEPS)
    lights = [steady_light(lit(dapple), lit(1)) for dapple in dapples]
    assert missing_light(lit(1), lights, AT_REST, STEPS).std() < 0.015  # each frame has 0.07
