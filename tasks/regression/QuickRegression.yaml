description: The pitch of a voice. The recordings of a sentence stay in one fold.
type: regression
data: {path: ../../clips/pitch.csv}
columns: {label: hertz, group: sentence}
suites: [quick]
domain: speech
licence: apache-2.0
