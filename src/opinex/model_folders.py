"""Where the bundled models lie."""

from pathlib import Path

MODELS = Path(__file__).parent / "models"
BUNDLED = MODELS / "en-reviews-3"
FAST = MODELS / "en-fast-1"
MULTILINGUAL = MODELS / "multi-reviews-1"
MEANING = MODELS / "meaning-1"
# The bundled models of many languages share one tokenizer and one word table, which lie here.
SHARED_WORDS = MODELS / "multi-words-1"
TOKENIZER = "tokenizer.json"
