description: Qwen2-Audio's captions read by DeepSeek V4 Pro. Needs DEEPSEEK_API_KEY and --earmark-allow-remote.
adapter: endpoint
category: LRM
captioner:
  checkpoint: Qwen/Qwen2-Audio-7B-Instruct
  prompt: "Describe this audio in detail: any speech word for word, the voices, the music, the sounds."
precision: bfloat16
url: https://api.deepseek.com/v1
api_key_env: DEEPSEEK_API_KEY
model: deepseek-v4-pro
request: {thinking: {type: enabled}}
concurrency: 16
prompt: |-
  This describes a recording: {caption}
  {question}
  Reply with exactly one of these choices, word for word:
  {choices}
