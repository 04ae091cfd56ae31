description: Gemini 3.8 Flash at Google. Needs GEMINI_API_KEY and --earmark-allow-remote.
adapter: endpoint
category: OLM
url: https://generativelanguage.googleapis.com/v1beta/openai
api_key_env: GEMINI_API_KEY
model: gemini-3.8-flash
request: {}  # Google has deprecated `temperature` for this model.
qps: 2
concurrency: 16
prompt: |-
  {question}
  The choices are:
  {choices}
  Explain what you hear and what follows from it. Then give one choice, word for word, in <answer></answer> tags.
