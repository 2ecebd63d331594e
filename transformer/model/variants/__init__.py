"""Where BERT, GPT-2, T5 and Llama depart from the paper. The bundled translator uses none of these."""
