description: Whether two sentences are in one voice, by the equal error rate.
type: verification
data: {path: ../../clips/pairs.csv}
columns: {audio: audio1, audio2: audio2, label: same}
suites: [quick]
domain: speech
licence: apache-2.0
