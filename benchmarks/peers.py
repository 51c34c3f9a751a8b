"""What a Python user would write for the same answers.

Each function imports for itself, so that as a script it loads only what it needs.
"""

# Loading


def as_given(argument):
    return argument


def frame(path):
    import pandas as pd

    return pd.read_csv(path)


def table(path):
    import pandas as pd

    return pd.read_csv(path, index_col=0)


def matrix(path):
    import numpy as np

    return np.loadtxt(path, delimiter=",", skiprows=1)


def groups(path):
    return {name: runs.dropna().to_numpy() for name, runs in frame(path).items()}


def arrays(path):
    import numpy as np

    return dict(np.load(path))


def traces(path):
    """Each algorithm's array (problem, run, step), from long rows."""
    import pandas as pd

    rows = (pd.read_parquet if str(path).endswith(".parquet") else pd.read_csv)(path)
    rows = rows.sort_values(["algorithm", "problem", "run", "generation"])
    names = rows["algorithm"].unique()
    shape = len(names), -1, rows["run"].max(), rows["generation"].max()
    return dict(zip(names, rows["error"].to_numpy().reshape(shape), strict=True))


def cec_folder(path):
    from pathlib import Path

    import numpy as np

    found = {}
    for file in sorted(Path(path).iterdir()):
        found.setdefault(file.stem.split("_")[0], []).append(np.loadtxt(file).T)
    return {name: np.array(matrices) for name, matrices in found.items()}


# Comparing


def holm(pvalues):
    """Along the last axis. statsmodels takes one family a call, and is slow to import."""
    import numpy as np

    order = np.argsort(pvalues)
    stepped = np.take_along_axis(pvalues, order, -1) * np.arange(order.shape[-1], 0, -1)
    return np.take_along_axis(np.maximum.accumulate(stepped, -1).clip(max=1), np.argsort(order), -1)


def described(runs):
    import numpy as np

    return runs.mean(-1), runs.std(-1, ddof=1), np.percentile(runs, [25, 50, 75], axis=-1)


def one_way_tests(groups):
    from scipy import stats

    runs = list(groups.values())
    checks = [stats.shapiro(each) for each in runs], stats.levene(*runs)
    return checks, stats.f_oneway(*runs), stats.tukey_hsd(*runs).confidence_interval()


def one_way(groups):
    import numpy as np

    mean, sd, quartiles = described(np.array(list(groups.values())))
    effects = (mean[:, None] - mean) / np.sqrt((sd[:, None] ** 2 + sd**2) / 2)
    return one_way_tests(groups), mean, sd, quartiles, effects


def by_ranks(groups):
    from itertools import combinations

    import numpy as np
    from scipy import stats

    runs = list(groups.values())
    pairs = list(combinations(runs, 2))
    u, pvalues = np.array([stats.mannwhitneyu(x, y, method="asymptotic") for x, y in pairs]).T
    effects = u / [len(x) * len(y) for x, y in pairs]
    shifts = [np.median(x[:, None] - y) for x, y in pairs]
    checks = [(described(each), stats.shapiro(each)) for each in runs]
    return checks, stats.kruskal(*runs), holm(pvalues), effects, shifts


def across_problems(table):
    import numpy as np
    from scipy import stats

    scores = table.to_numpy().T
    a, b = np.triu_indices(len(scores), 1)
    differences = scores[a] - scores[b]
    tests = stats.wilcoxon(differences, axis=-1, method="asymptotic")
    count = np.count_nonzero(differences, axis=-1)
    effects = 1 - 4 * tests.statistic / (count * (count + 1))
    overall = described(scores), stats.rankdata(scores, axis=0).mean(-1), stats.friedmanchisquare(*scores)
    return overall, holm(tests.pvalue), effects


def by_autorank(table):
    from autorank import autorank, create_report

    result = autorank(table)
    create_report(result)
    return result


def by_autorank_with_diagram(table):
    import io

    from autorank import plot_stats

    plot_stats(by_autorank(table), allow_insignificant=True).figure.savefig(io.BytesIO(), format="svg")


def suite(rows):
    """Against the first algorithm within problems, and every pair across them."""
    import scikit_posthocs
    from scipy import stats

    wide = rows.pivot(index=["problem", "algorithm"], columns="run", values="value")
    runs = wide.to_numpy().reshape(*wide.index.levshape, -1)
    within = stats.mannwhitneyu(runs[:, 1:], runs[:, :1], axis=-1, method="asymptotic")
    effects, means = within.statistic / runs.shape[-1] ** 2, runs.mean(-1)
    across = stats.friedmanchisquare(*means.T), scikit_posthocs.posthoc_nemenyi_friedman(means)
    return described(runs), holm(within.pvalue), effects, across


def welch_from_file(path):
    import pandas as pd
    from scipy import stats

    rows = (pd.read_excel if str(path).endswith(".xlsx") else pd.read_csv)(path)
    runs = rows.pivot(index="algorithm", columns="run", values="value").to_numpy()
    test = stats.ttest_ind(*runs, equal_var=False)
    return described(runs), stats.shapiro(runs, axis=-1), test, test.confidence_interval()


def each_step(curves):
    from scipy.stats import mannwhitneyu

    control, *others = curves.values()
    return [mannwhitneyu(each, control, axis=1).pvalue for each in others]


# Planning and running


def runs_for_effect(effect=0.5):
    from statsmodels.stats.power import TTestIndPower

    return TTestIndPower().solve_power(effect, power=0.8, alpha=0.05)


def runs_from_pilot(pilot):
    return runs_for_effect(0.5 / pilot.var().mean() ** 0.5)


def anova_table(rows):
    import pingouin

    return pingouin.anova(rows, dv="y", between=list(rows.columns[:-1]))


def anova(rows):
    """statsmodels is left out: with its Tukey test it takes longer."""
    import pingouin

    return anova_table(rows), [pingouin.pairwise_tukey(rows, "y", name) for name in rows.columns[:-1]]


def orthogonal_array(kind, name, replicates):
    """A stored array, as a sheet in random order."""
    import pandas as pd
    import pydoe

    settings = pd.DataFrame(pydoe.get_orthogonal_array(name) + 1)
    return settings.loc[settings.index.repeat(replicates)].sample(frac=1).reset_index(names="point")


def uniform_design(kind, factors, runs):
    from scipy.stats import qmc

    points = qmc.LatinHypercube(factors, scramble=False, optimization="random-cd").random(runs)
    return points, qmc.discrepancy(points)


def process_pool(study, total):
    """Each result comes back as it is made, and SQLite commits once a second."""
    import sqlite3
    import time
    from concurrent.futures import ProcessPoolExecutor
    from contextlib import closing
    from pathlib import Path

    from models import solve

    runs = [(algorithm, seed) for seed in range(total // 2) for algorithm in (0, 1)]
    with closing(sqlite3.connect(Path(study).with_suffix(".db"))) as store, ProcessPoolExecutor(2) as pool:
        store.execute("CREATE TABLE runs (algorithm, seed, value)")
        committed = time.monotonic()
        for run, value in zip(runs, pool.map(solve, *zip(*runs, strict=True)), strict=True):
            store.execute("INSERT INTO runs VALUES (?, ?, ?)", (*run, value))
            if time.monotonic() > committed + 1:
                store.commit()
                committed = time.monotonic()
        store.commit()


# Preferences and indicators


def preferences(rows):
    """Each subject's scale by regression, then a repeated-measures test and paired t tests with Holm."""
    import numpy as np
    import pandas as pd
    from scipy import stats

    design = (pd.get_dummies(rows["first"], dtype=float) - pd.get_dummies(rows["second"])).assign(order=1)
    design, scores = design.to_numpy(float), rows["score"].to_numpy(float)
    subjects = rows.groupby("subject").indices.values()
    scales = np.array([np.linalg.lstsq(design[own], scores[own])[0][:-1] for own in subjects])
    (count, objects), means = scales.shape, scales.mean(0)
    df = objects - 1, (objects - 1) * (count - 1)
    overall = stats.f.sf(count * (means**2).sum() / df[0] / (((scales - means) ** 2).sum() / df[1]), *df)
    a, b = np.triu_indices(objects, 1)
    tests = stats.ttest_rel(scales[:, a], scales[:, b])
    return means, overall, holm(tests.pvalue), tests.confidence_interval()


def resampled(values, resamples):
    import numpy as np

    rng = np.random.default_rng()
    return [values, *(rng.choice(values, len(values)) for _ in range(resamples))]


def screened_pca(values, resamples):
    import numpy as np
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    while (inflation := np.linalg.inv(np.corrcoef(values.T)).diagonal()).max() > 1 / (1 - 0.9**2):
        values = np.delete(values, inflation.argmax(), axis=1)
    z, ranks = scale(values), []
    for sample in resampled(values, resamples):
        pca = PCA(0.85).fit(scale(sample))
        weights = pca.explained_variance_ * np.sign(pca.components_.sum(axis=1))
        ranks.append((z @ (weights @ pca.components_)).argsort().argsort())
    return ranks[0], np.percentile(ranks, [2.5, 97.5], axis=0)


def topsis(values, resamples):
    import numpy as np
    from pymcdm.helpers import rrankdata
    from pymcdm.methods import TOPSIS
    from pymcdm.weights import entropy_weights

    method, types = TOPSIS(), np.ones(values.shape[1])
    weights = map(entropy_weights, resampled(values, resamples))
    return np.array([rrankdata(method(values, each, types, validation=False)) for each in weights])


def vif_loop(values):
    import numpy as np
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    design = np.column_stack([np.ones(len(values)), values])
    while True:
        inflation = [variance_inflation_factor(design, column) for column in range(1, design.shape[1])]
        if max(inflation) <= 1 / (1 - 0.9**2):
            return design
        design = np.delete(design, np.argmax(inflation) + 1, axis=1)


def kernel_pca(values):
    from sklearn.decomposition import KernelPCA
    from sklearn.preprocessing import scale

    pca = KernelPCA(20, kernel="rbf", gamma=0.25 / values.shape[1], eigen_solver="randomized")
    return pca.fit_transform(scale(values))


# Sensitivity


def _problem(inputs, bounds=(0, 1)):
    return {"num_vars": inputs, "names": [f"x{i}" for i in range(inputs)], "bounds": [bounds] * inputs}


def _sobol(model, problem):
    from SALib.analyze.sobol import analyze
    from SALib.sample.sobol import sample

    return analyze(problem, model(sample(problem, 8192, calc_second_order=False)), calc_second_order=False)


def sobol_ishigami(model):
    import numpy as np
    from models import ishigami

    return _sobol(lambda x: np.array([ishigami(*row) for row in x.tolist()]), _problem(3, (-3.14, 3.14)))


def sobol_g_function(model, inputs):
    from models import g_function

    return _sobol(g_function, _problem(inputs))


def morris_g_function(model, inputs, trajectories):
    from models import g_function
    from SALib.analyze.morris import analyze
    from SALib.sample.morris import sample

    points = sample(_problem(inputs), trajectories)
    return analyze(_problem(inputs), points, g_function(points))


def surrogate(runs):
    from sklearn.model_selection import GridSearchCV, cross_val_score
    from sklearn.svm import SVR

    x, y = runs.to_numpy()[:, :-1], runs.to_numpy()[:, -1]
    search = GridSearchCV(SVR(), {"C": [1, 10, 100], "gamma": [0.3, 1, 3]}, cv=3)
    return cross_val_score(search, x, y, cv=5), _sobol(search.fit(x, y).predict, _problem(x.shape[1]))
