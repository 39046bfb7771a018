"""The cycle counts that the curves' authors published, on Skylake unless marked."""

from __future__ import annotations

# Each source is a letter that docs/performance.md explains.
_COUNTS = {
    # Nath and Sarkar, Tables 9 to 12: the best implementation that each table lists.
    ("a", "derive"): {
        "KL2519": 83424,
        "KL25519-838": 91151,
        "KL2663-683": 105328,
        "KL44417": 385300,
        "KL448": 350065,
        "KL4523": 397713,
        "KL50645": 543248,
        "KL51075": 554248,
        "KL5211": 532177,
        "M4698": 87807,
        "M4058": 384905,
        "M996558": 558757,
        "M952902": 566088,
        "M1504058": 542726,
        "X25519": 95437,
        "X448": 357095,
    },
    ("a", "keygen"): {
        "KL2519": 67491,
        "KL25519-838": 70872,
        "KL2663-683": 82598,
        "KL44417": 273842,
        "KL448": 244571,
        "KL4523": 283582,
        "KL50645": 391305,
        "KL51075": 399064,
        "KL5211": 386050,
        "M996558": 480584,
        "M952902": 486202,
        "M1504058": 475849,
    },
    # Karati and Sarkar, Tables 13 and 15.
    ("b", "derive"): {"KL25519": 123102, "KL2663": 121958},
    ("b", "keygen"): {
        "KL25519": 93578,
        "KL2663": 91130,
        "qDSA-KL2519": 84302,
        "qDSA-KL25519": 100614,
        "qDSA-KL2663": 100198,
    },
    ("b", "sign"): {"qDSA-KL2519": 91422, "qDSA-KL25519": 128882, "qDSA-KL2663": 127448},
    ("b", "verify"): {"qDSA-KL2519": 153916, "qDSA-KL25519": 205674, "qDSA-KL2663": 200650},
    # Karati, Tables 17, 18 and 20.
    ("c", "derive"): {"BKL251": 90560, "BEd251": 91036},
    ("c", "keygen"): {"BKL251": 69292, "BEd251": 84334},
    ("c", "derive-batch"): {"BKL251": 260220, "BEd251": 260843},
    ("c", "keygen-batch"): {"BKL251": 213928},
    # Costello and Longa, Table 3, on Haswell.
    ("d", "derive"): {"FourQ": 59000},
    ("d", "keygen"): {"FourQ": 33000},
}
PUBLISHED = {
    (name, operation): f"{cycles:,} ({source})"
    for (source, operation), counts in _COUNTS.items()
    for name, cycles in counts.items()
}
