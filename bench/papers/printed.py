"""The figures that the three papers print."""

# TraceDSE (Yarramneni et al., MLCAD 2026), Table 2: evaluations and normalised hypervolume of TraceDSE,
# NSGA-II, TPE and random search.
TRACEDSE = {
    "depth-anything": ((104, 0.489), (580, 0.362), (579, 0.395), (388, 0.063)),
    "hrnet": ((94, 0.977), (723, 0.966), (587, 0.879), (594, 0.033)),
    "imagebind": ((75, 0.758), (671, 0.606), (687, 0.450), (593, 0.018)),
    "speech-vqa": ((27, 0.839), (242, 0.651), (215, 0.104), (152, 0.096)),
}

# CHICO-Agent (Wu, Arora and Chhabria, arXiv:2604.18764), Table III: seconds of the agent and of annealing on
# workload 6. Its costs are in ../crosslayer/table_iv.csv.
CHICO_SECONDS = {
    "automotive": (3887, 29),
    "balance": (3973, 415),
    "mobile": (6024, 458),
    "wearables": (6188, 35),
}

# Beacon, section V-B: the objectives of random search, BO and RL as multiples of Beacon's, where the text
# gives them, and the share by which Beacon is below the best of the three.
BEACON = {
    "64tops": ((10.51, 4.79, 5.31), 0.791),
    "512tops": ((6.40, 4.35, 15.34), 0.770),
    "2048tops": (None, 0.251),
}
