"""Analysis of plain text: passages, tokens, sentences, tone and shell lines. No I/O."""
