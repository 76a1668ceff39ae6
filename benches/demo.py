"""Score ten million labels, and then rank and merge clusterings of real data."""

import time

from sklearn import cluster, datasets

import partiscore as ps
import workloads

true, pred = workloads.make("dense")
start = time.perf_counter()
report = ps.compare(true, pred)
seconds = time.perf_counter() - start
print(report)
print(f"\n{len(report)} measures of {true.size:,} labels in {seconds * 1e3:.1f} ms")

X, digits = datasets.load_digits(return_X_y=True)
models = {f"k-means, k = {k}": cluster.KMeans(k, random_state=0) for k in (5, 10, 15, 30)}
models |= {
    f"{rule} linkage, k = 10": cluster.AgglomerativeClustering(10, linkage=rule)
    for rule in ("ward", "average")
}
runs = {name: model.fit_predict(X) for name, model in models.items()}
scores = ps.compare_many(digits, runs, ["ari"])
ranked = scores["prediction"][(-scores["ari"]).argsort()].tolist()
print("\nClusterings of 1,797 handwritten digits, by ARI:\n")
print(ps.compare_many(digits, {name: runs[name] for name in ranked}, ["ari", "ami", "accuracy"]))
gap = ps.confidence_interval(digits, runs[ranked[0]], versus=runs[ranked[1]])
print(f"\nThe best leads by {gap.estimate:.3f}; 95% interval {gap.low:.3f} to {gap.high:.3f}.")

seeds = [cluster.KMeans(8, n_init=1, random_state=seed).fit_predict(X) for seed in range(20)]
labels = ps.consensus_labels(seeds)
typical = ps.compare_many(digits, seeds, ["ari"])["ari"].mean()
print(f"\n20 runs of k-means with k = 8 have a mean ARI of {typical:.3f}.")
print(f"Their consensus has {ps.adjusted_rand_score(digits, labels):.3f}. Its largest clusters:\n")
print(*str(ps.cluster_stability(labels, seeds)).splitlines()[:9], sep="\n")
classes = ps.Contingency(digits, labels).classes()
worst = classes["best_f"].argmin()
digit, share, match, n_led = (classes[x][worst] for x in ("label", "share", "best_match", "n_led"))
print(f"\nThe digit {digit} fares worst: {share:.0%} of it lies in cluster {match}", end="")
print("." if n_led else ", and it leads no cluster, so it is lost.")
