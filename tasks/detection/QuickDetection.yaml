description: When a bell or a siren sounds, in windows of one second. One recording has neither.
type: detection
data: {path: ../../clips/events.csv}
columns: {start: onset, end: offset}
suites: [quick]
domain: environmental
licence: apache-2.0
