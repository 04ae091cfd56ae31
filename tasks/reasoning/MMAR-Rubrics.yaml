description: The questions of MMAR, scored by how well the reasoning behind each right answer meets its rubric.
type: reasoning
data:
  # The key as corrected in February 2026. The Hub's copy is older, so only the audio comes from there.
  url: https://raw.githubusercontent.com/ddlBoJack/MMAR/3bce090a967db576c8ad433b290a8da582d6d2a0/MMAR-meta.jsonl
  sha256: 1c9a343e7bebf1037482b935c54eacd43cc63df7b2c668724b5560caf1f84fad
  hub: BoJack/MMAR
  revision: 3bd051123480e80d273ae9e8e9f1653f49010ac7
  archive: mmar-audio.tar.gz
judge:
  model: gpt-6.2-sol
licence: cc-by-nc-4.0
source: https://arxiv.org/abs/2602.14224
size: {samples: 1000}
