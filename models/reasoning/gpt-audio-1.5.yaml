description: GPT Audio 1.5 at OpenAI. Needs OPENAI_API_KEY and --earmark-allow-remote.
adapter: endpoint
category: LALM
model: gpt-audio-1.5
prompt: |-
  {question}
  Reply with exactly one of these choices, word for word:
  {choices}
