description: Sirens and chirps, where only bells and knocks are known.
type: anomaly
data: {path: ../../clips/sounds}
normal: [bell, knock]
suites: [quick]
domain: environmental
licence: apache-2.0
