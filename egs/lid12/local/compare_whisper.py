#!/usr/bin/env python3
"""Set train-lid models beside Whisper's own language token: the EER, and the speed on one core.

All get the same decoded audio, resampled to 8 kHz, and take turns on each segment. Loading is not timed. Segments in
other languages than the first model's are left out.

e.g.: compare_whisper.py work/corpus/test work/corpus/test/eval_10s.seg2utt tiny-model base-model
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
import transformers
from threadpoolctl import threadpool_limits

from lidtools.arrays import Array
from lidtools.errors import NothingToDoError
from lidtools.features.resample import resample
from lidtools.gmm.stats import sum_stats
from lidtools.io.audio import Audio
from lidtools.io.audio_tables import read_utterances
from lidtools.io.log import progress
from lidtools.io.text import read_lists, read_map
from lidtools.scores.languages import detection_llrs
from lidtools.scores.metrics import eer
from lidtools.systems.audio import samples_at
from lidtools.systems.language import LanguageModel

RATE = 8000
Scorer = Callable[[Sequence[Array]], Array]


def language_token(name: str, languages: Sequence[str], dtype: torch.dtype) -> Scorer:
    """Whisper as it is meant to be used: the clips joined, padded to 30 s, and one step of the decoder."""
    network = transformers.WhisperForConditionalGeneration.from_pretrained(name, dtype=dtype)
    spectrogram = transformers.WhisperFeatureExtractor.from_pretrained(name)
    tokens = [network.generation_config.lang_to_id[f"<|{language}|>"] for language in languages]
    start = torch.tensor([[network.config.decoder_start_token_id]])

    @torch.inference_mode()
    def score(clips: Sequence[Array]) -> Array:
        samples = resample(np.concatenate(clips), RATE, 16000) / 32768
        mel = spectrogram(samples, sampling_rate=16000, return_tensors="pt").input_features.to(dtype)
        logits = network(mel, decoder_input_ids=start, use_cache=False).logits[0, 0, tokens]
        return detection_llrs(logits.double().numpy())

    return score


def trained(model: LanguageModel) -> Scorer:
    """A model of train-lid. A segment without speech gets neutral scores."""

    def score(clips: Sequence[Array]) -> Array:
        stats = []
        for clip in clips:
            try:
                stats.append(model.statistics(Audio(clip, RATE)))
            except NothingToDoError:
                continue
        return model.llrs(list(map(sum_stats, zip(*stats, strict=True)))) if stats else np.zeros(len(model.languages))

    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_dir")
    parser.add_argument("seg2utt")
    parser.add_argument("model", nargs="+")
    parser.add_argument("--whisper", default="openai/whisper-tiny")
    parser.add_argument("--precisions", default="float32,bfloat16", help="those in which Whisper is run")
    parser.add_argument("--every", type=int, default=1, help="use every Nth segment")
    args = parser.parse_args()

    models = {path: LanguageModel.load(path) for path in args.model}
    languages = models[args.model[0]].languages
    if any(model.languages != languages for model in models.values()):
        parser.error("the models have different languages")
    scorers = {path: trained(model) for path, model in models.items()}
    for precision in args.precisions.split(","):
        scorers[f"{args.whisper} token, {precision}"] = language_token(
            args.whisper, languages, getattr(torch, precision)
        )
    torch.set_num_threads(1)
    threadpool_limits(1)

    spoken, utterances = read_map(f"{args.data_dir}/utt2lang"), dict(read_utterances(args.data_dir))
    segments = [keys for keys in read_lists(args.seg2utt).values() if spoken[keys[0]] in languages][:: args.every]
    scores, spent, seconds = defaultdict(list), Counter[str](), 0.0
    for keys in progress(segments):
        clips = [samples_at(utterances[key].track(), RATE) for key in keys]
        seconds += sum(map(len, clips)) / RATE
        for name, score in scorers.items():
            begun = time.process_time_ns()
            scores[name].append(score(clips))
            spent[name] += time.process_time_ns() - begun

    is_target = np.array([[spoken[keys[0]] == language for language in languages] for keys in segments])
    print(f"{len(segments)} segments, {seconds:.0f} s of audio\nsystem\tEER %\tCPU s\tx real time")
    for name, rows in scores.items():
        error, cpu = eer(np.ravel(rows), is_target.ravel()), spent[name] / 1e9
        print(f"{name}\t{100 * error:.1f}\t{cpu:.1f}\t{seconds / cpu:.0f}")


if __name__ == "__main__":
    main()
