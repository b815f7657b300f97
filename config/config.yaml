# Both publications at full size: Elsner & Black (2025) and Markowska (2025).
# It needs GPUs and a network; quick.yaml needs neither. docs/study.md explains every key.
name: paper
seeds: 16

tasks:
  A1: &a-rules
    rules: rules/A1.txt
    lexicon: unimorph:spa
    environments: [ea, e.a, e..a, e.*a, a, .]
    sizes: &sizes [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40]
    learners: &without-features [t5, sip-fst, sip-isl, sip-tsl, copy, sosfia, rules]
  A2: {<<: *a-rules, rules: rules/A2.txt}
  A3: {<<: *a-rules, rules: rules/A3.txt}
  A4: {<<: *a-rules, rules: rules/A4.txt}
  B1: &b-rules
    rules: rules/B1.txt
    lexicon: unimorph:spa
    environments: [ada, ad, da, d]
    sizes: *sizes
    learners: *without-features
  B2: {<<: *b-rules, rules: rules/B2.txt}
  B3: {<<: *b-rules, rules: rules/B3.txt}
  B4: {<<: *b-rules, rules: rules/B4.txt}
  B5: {<<: *b-rules, rules: rules/B5.txt}
  B6: {<<: *b-rules, rules: rules/B6.txt}
  german: {pairs: "corpus:german", features: "chart:german", sizes: [100, 200, 300, 400], seeds: 10}
  english: {pairs: "corpus:english", features: "chart:english", sizes: [100, 200, 300, 400], seeds: 10}
  polish: {pairs: "corpus:polish", features: "chart:polish", sizes: [20, 30, 40], seeds: 10}
  finnish: {pairs: "corpus:finnish", features: "chart:finnish", sizes: [100, 200, 300, 400, 975], seeds: 10}
  turkish: {pairs: "corpus:turkish", features: "chart:turkish", sizes: [100, 200, 300, 400, 1000], seeds: 10}

learners:
  t5: {preset: byt5}
  sip-fst: {preset: byt5}
  sip-isl: {preset: byt5}
  sip-tsl: {preset: byt5}
  copy: {}
  sosfia: {k: 2}
  fxf: {}
  rules: {}

searches:
  english:
    rules: rules/english.txt
    features: features/english.tsv
    alphabet: [æ, ɑ, ɔ, ɪ, ɛ, ʌ, ʊ, u, i, m, p, b, f, v, θ, ð, n, t, s, z, l, ʧ, ʤ, ŋ, k, g]
    k: 2
    feature_sets: [nasal+cons]
  yawelmani:
    rules: rules/yawelmani.txt
    features: features/yawelmani.tsv
    alphabet: [o, i, "o:", "i:", ʈˀ, g, n]
    k: 3
  chukchi:
    rules: rules/chukchi.txt
    features: features/chukchi.tsv
    alphabet: [i, o, m, p, β, ɬ, t͡ʃ]
    k: 3
    feature_sets: [round+high, son+low, cont+tense, delrel+long, nasal+son, voice+cons, ant+labdent, distr+cor, strid+dor]
  polish:
    rules: rules/polish.txt
    features: features/polish.tsv
    alphabet: [t, d, n, ʂ, a, ɔ, u]
    k: 3
    feature_sets: [voice+son, high+voice+son+low, tense+voice+son+round]
  polish8:
    rules: rules/polish.txt
    features: features/polish.tsv
    alphabet: [t, d, n, ʂ, ʐ, a, ɔ, u]
    k: 3
    feature_sets: [voice+son, high+voice+son+low, tense+voice+son+round]
  polish9:
    rules: rules/polish.txt
    features: features/polish.tsv
    alphabet: [t, d, n, ʂ, ʐ, a, ɔ, ɔ̃, u]
    k: 3
    feature_sets: [voice+son, high+voice+nasal+low, tense+voice+nasal+round]
  polish10:
    rules: rules/polish.txt
    features: features/polish.tsv
    alphabet: [t, d, n, b, ʂ, ʐ, a, ɔ, ɔ̃, u]
    k: 3
    feature_sets: [voice+son, high+voice+nasal+low, tense+voice+nasal+round]

comparisons:  # the claims of Elsner & Black; docs/claims.md has their verdicts
  - claim: A1 is easier than A2
    better: A1
    than: A2
    learners: &transformers [t5, sip-fst, sip-isl, sip-tsl]
  - claim: A2 is easier than A3
    better: A2
    than: A3
    learners: *transformers
  - claim: SIP beats the plain model on little data
    better: [sip-fst, sip-isl, sip-tsl]
    than: t5
    tasks: [A1, A2, A3, A4, B1, B2, B3, B4, B5, B6]
    max_size: 10
  - claim: SIP-TSL learns A4 faster than SIP-ISL and SIP-FST
    better: sip-tsl
    than: [sip-isl, sip-fst]
    tasks: A4
  - claim: SIP-TSL learns A4 faster than A3
    better: A4
    than: A3
    learners: sip-tsl
  - claim: The other models learn A3 faster than A4
    better: A3
    than: A4
    learners: [t5, sip-fst, sip-isl]
  - claim: Progressive B2 is easier than regressive B1
    better: B2
    than: B1
    learners: *transformers
  - claim: SIP-ISL lags on vowel harmony
    better: [t5, sip-fst, sip-tsl]
    than: sip-isl
    tasks: [finnish, turkish]

report:
  published: published/transformer-tables.tsv
  tables:
    table3: {tasks: [A1, A2, A3, A4], sizes: [2, 10, 20, 30], caption: Local and unbounded rules.}
    table4: {tasks: [B1, B2, B3, B4, B5, B6], sizes: [2, 10, 20, 30], caption: Local rules.}
    table5: {tasks: [german, english, polish, finnish, turkish], caption: Natural languages.}
  figures:
    figure1: {tasks: [A1, A2, A3, A4], learners: *transformers, caption: Local and unbounded rules.}
    figure2: {tasks: [B1, B2], learners: *transformers, caption: A regressive and a progressive rule.}
    figure3: {tasks: [german, english, polish], learners: *transformers, caption: Local processes.}
    figure4: {tasks: [finnish, turkish], learners: *transformers, caption: Vowel harmony.}
    figure6: {tasks: [B1, B2, B3, B4, B5, B6], learners: *transformers, caption: Local rules.}
    all-learners-a: {tasks: [A1, A2, A3, A4], caption: All learners on the A rules.}
    all-learners-b: {tasks: [B1, B2, B3, B4, B5, B6], caption: All learners on the B rules.}
    all-learners-corpora: {tasks: [german, english, polish, finnish, turkish], caption: All learners on the corpora.}
  transducers:
    figure5-progressive: {ad: aD}
    figure5-regressive: {da: Da}
