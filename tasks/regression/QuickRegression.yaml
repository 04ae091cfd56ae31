description: How many letters are spoken in a second. The recordings of a sentence stay in one fold.
type: regression
data: {path: ../../clips/pace.csv}
columns: {label: pace, group: sentence}
suites: [quick]
domain: speech
licence: apache-2.0
