"""The chapters, and their stops in order. A stop's name is its address."""

CHAPTERS = {
    chapter: (*stops.split(), f"check_{chapter}")
    for chapter, stops in {
        "seq2seq": "whole tokens embedding pick",
        "why": "waiting reach",
        "attention": "q k v scores scaled root_d weights heads by_hand",
        "heads": "concat attention_output maps",
        "positions": "order code input distance",
        "encoder": "residual normalized hidden activation feed_forward_output norm_table norm_sentences switch_off",
        "decoder": "decoder_tokens masked masks cross_k cross_weights next_word sampling beam forcing",
        "meaning": "map context lens why patch rank_heads",
        "learning": "backward residuals teach replay twins",
        "today": "cache changes",
    }.items()
}
CHAPTER_OF = {stop: chapter for chapter, stops in CHAPTERS.items() for stop in stops}
STOPS = list(CHAPTER_OF)

# Released stops, and the stops that now teach what they did.
MERGED = {"positions": "input", "probabilities": "next_word"}
