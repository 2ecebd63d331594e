"""What 32 beams add to the memory of one greedy path, on GPT-2 after a prompt of 480 tokens."""

import resource
import time

import transformer

NAME = "openai-community/gpt2"
PROMPT = " the cat saw a dog in one tree" * 60


def main() -> None:
    model = transformer.load(NAME)
    source, given = model.read(PROMPT)
    peaks = []
    for beams in (1, 32):
        start = time.perf_counter()
        model.write(source, given, beams=beams)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
        print(f"{len(given)} tokens, {beams} beams: {time.perf_counter() - start:.1f} s, peak {peaks[-1]:.0f} MB")
    print(f"the beams add {peaks[1] - peaks[0]:.0f} MB to the peak")


if __name__ == "__main__":
    main()
