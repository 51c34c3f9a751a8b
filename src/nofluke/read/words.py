"""What headers and labels mean, in English, Chinese and Japanese."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

RUN_KINDS = ("run", "seed", "fold", "subject")
KEY_MEANINGS = (*RUN_KINDS, "problem", "step", "iteration", "index")  # of columns that never hold results

_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code).isalnum()}
_INVISIBLE = r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]"


def _meanings(**words: str) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split()}


_ROLES = _meanings(
    group="""algorithm algo alg method model classifier optimizer optimiser solver group treatment operator
        variant approach strategy configuration config condition system learner estimator technique
        heuristic policy agent arm scheme implementation 算法 方法 模型 组 组别 分组 处理 算子 方案 策略
        优化器 分类器 系统 アルゴリズム 手法 モデル 群 グループ 条件 処理""",
    problem="""problem instance dataset data function func fun fn fid objf benchmark task testcase case
        testfunction testproblem benchmarkfunction environment env game scenario workload 问题 函数 测试函数
        基准函数 测试问题 数据集 实例 算例 任务 场景 問題 関数 データセット ベンチマーク タスク""",
    run="""run trial rep repeat repetition replicate replication execution experiment exp sample obs
        observation attempt 运行 运行次数 次数 次 轮次 重复 重复次数 实验 试验 实验次数 试验次数 样本
        試行 試行回数 実行 回 回目 回数""",
    index="index idx id no nr num number row unnamed 序号 编号 番号",
    seed="seed randomseed randomstate rngseed resample 种子 随机种子 随机数种子 シード 乱数シード",
    subject="""subject participant block year patient person user rater judge listener pair 被试 受试者 区组
        年份 参与者 患者 评委 学号 被験者 参加者 ブロック""",
    fold="fold cvfold kfold split 折 折数 折次 フォールド",
    step="""step generation gen epoch evaluation eval fe fes nfe nfev feval functionevaluation budget
        checkpoint timestep globalstep 代 代数 世代 进化代数 评估次数 评价次数 步 步数 世代数 評価回数
        エポック ステップ""",
    iteration="iteration iter it round episode 迭代 迭代次数 轮 轮数 反復 反復回数",
    order="order runorder sequence 顺序 运行顺序 实验顺序 试验顺序 実行順 順序",
    metric="metric indicator measure criterion 指标 评价指标 度量 指標 評価指標",
    value="""value val result score response outcome y metricvalue indicatorvalue measurement 值 数值 结果
        得分 分数 指标值 实验结果 试验结果 测量值 値 結果 スコア""",
    dimension="dimension dim d nvar 维度 维数 次元 次元数",
    trait="""n m k size length optimum opt optimal bks bestknown fmin fopt features attributes classes
        instances nodes edges vertices jobs machines cities lb ub lowerbound upperbound noise snr age
        规模 样本数 样本数量 样本个数 样本量 特征数 特征数量 特征个数 属性数 类别数 节点数 边数 城市数 工件数
        机器数 下界 上界 年龄 理论值 理论最优值 理论最优解 已知最优解""",
    remark="""note remark comment description status state date datetime timestamp starttime endtime
        备注 说明 注释 日期 状态 備考 メモ 日付""",
)
_SUMMARIES = _meanings(
    mean="mean average avg ave aver 平均 平均值 均值 平均数 总平均 平均値",
    sd="sd std stdev stddev standarddeviation stdeviation 标准差 标准偏差 標準偏差",
    total="total subtotal grandtotal overall 合计 总计 小计 总和 合計 総計",
    median="median 中位数 中值 中央値",
    extreme="min max minimum maximum best worst sum count rank ranking range 最小值 最大值 最小値 最大値",
    other="""var variance se sem stderr standarderror iqr cv ci 95ci win loss tie wtl wdl wl winstiesloss
        wintieloss meanrank averagerank avgrank averank friedmanrank finalrank overallrank totalrank pvalue
        better worse equal similar noofbest numberofbest
        geomean geometricmean friedman ttest diff difference improvement improv δ speedup meansd meanstd
        avgstd 差值 提升 提升率 提升幅度 加速比 t检验 几何平均 标准误差 最佳值 最坏值
        方差 标准误 变异系数 极差 最优值 最差值 最优 最差 最好 最好值 排名 名次
        平均排名 平均秩 p值 分散 順位 平均順位 均值标准差 平均值标准差""",
)
_DECORATION = r"(?<=.)(names?|ids?|no|number|num|index|idx|label|type|名称|名|编号|序号|号|番号)$"
_TALLY = r"[+\-−=≈~](\s*/\s*[+\-−=≈~]){2}"
_PHRASE = re.compile(
    r"(?P<mean>^(?:mean|average|avg)[ ._]+[^\d ]|平均|均值$)|(?P<sd>^std[ ._]+[^\d ]|标准差$)"
    r"|(?P<total>^total[ ._]+[^\d ])"
)
_NUMBERED = re.compile(r"(\D*?)[\s_.#=:-]*(\d+(?:\.\d+)?(?:e\+?\d+)?)(\D*)")
_ALL = re.compile(
    r"\(?((across|over) )?all( data| .+s| \(.+\))?\)?|(whole|entire) (sample|suite|data.*)"
    r"|combined|pooled|aggregated?|summary|∑|(全部|所有).{0,4}|全[体體国省市]|总体|整体|汇总|总"
)
_NUMERALS = "一二三四五六七八九"
_CHINESE_ORDINAL = rf"(?<=第)([{_NUMERALS}]?十[{_NUMERALS}]?|[{_NUMERALS}])"
_PROBLEM = re.compile(
    r"(f|p|cec\d*f?|zdt|dtlz|wfg|uf|maf|lsmop|bbobf?)\d+|sphere|rastrigin|rosenbrock|ackley|griewank|schwefel\d*"
    r"|iris|wine|mnist|cifar-?\d+|svhn|imagenet|coco|cora|citeseer|pubmed|(数据集|函数|算例)[a-z]"
)
_ALGORITHM = re.compile(
    r"de|ga|pso|abc|aco|gwo|woa|ssa|hho|jade|l?-?shade|cma-?es|nsga-?i+|moea/?d|spea2|svm|knn|mlp|cnn|lstm|xgboost"
    r"|randomforest|lightgbm|gcn|gat|bert|resnet-?\d*|adamw?|sgd|baseline"
    r"|.+(算法|模型)|(算法|方法|模型).{1,2}"
)
_OWN_METHOD = re.compile(
    r"(.+\()?(ours|proposed|(our|proposed)(method|model)|(本文|所提)(算法|方法|模型)?)\)?"
)
_METRIC = re.compile(
    r"(?<![a-z])(acc|accuracy|precision|recall|f1|auc|auroc|auprc|ap|map|loss|error|err|mse|rmse|mae|mape|r2|eer"
    r"|fitness|cost|objective|time|runtime|duration|seconds|latency|throughput|memory|reward|score|value|hv|igd"
    r"|gd|hypervolume|bleu|psnr|ssim|iou|yield|makespan|gap|success|solved|correct)(?![a-z])"
    r"|\w{0,2}(?<!概)(?<!学习|变异|交叉)率|误差|精度|时间|耗时|适应度|损失|得分|目标值|誤差|時間|適応度"
)


def clean(text: str) -> str:
    """A name without padding, line breaks, invisible marks or full-width letters and digits."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", re.sub(_INVISIBLE, "", text).translate(_HALF_WIDTH))
    return " ".join(text.split())


def fold(text: str) -> str:
    """A name as it is looked up: case, width, spaces and underscores do not count."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def _word(text: str) -> str:
    """Only the letters and digits, in lower case, and without a remark in brackets."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return re.sub(r"(?<=.)[(\[].*[)\]]|[\W_]", "", fold(text))


def _look_up(meanings: dict[str, str], word: str) -> str | None:
    return meanings.get(word) or meanings.get(word.removesuffix("s"))


@lru_cache(maxsize=65536)
def role_of(header: str) -> str | None:
    """What a header such as "Dataset name" or "运行次数" says about its column."""
    if header == "#" or re.fullmatch(r"Unnamed: \d+", header):
        return "index"
    if header.startswith("#"):  # "#Features"
        return "trait"
    word = _word(header)
    return _look_up(_ROLES, word) or _look_up(_ROLES, re.sub(_DECORATION, "", word))


def summary_of(label: str) -> str | None:
    """The kind of summary that a label such as "Avg." or "标准差" announces."""
    if label.endswith(("__MIN", "__MAX")) or ("/" in label and re.fullmatch(_TALLY, label)):
        return "other"
    return _look_up(_SUMMARIES, _word(label))


def statistic_of(label: str) -> str | None:
    """Like `summary_of`, but also within a phrase, such as "Mean error" or "10次平均"."""
    phrase = _PHRASE.search(label.lower())
    return summary_of(label) or (phrase and phrase.lastgroup)


def statistics_in(labels: Sequence[str]) -> tuple[str, str | None] | None:
    """The labels of the mean and the SD, if these label a paper's statistics: Best, Mean, Std, Time."""
    if not 1 < len(labels) <= 12:
        return None
    for kind_of in (summary_of, statistic_of):
        means, sds = ([label for label in labels if kind_of(label) == kind] for kind in ("mean", "sd"))
        if len(means) == 1 and (sds or all(map(summary_of, labels))):
            return means[0], sds[0] if sds else None
    return None


def axis_of(meaning: str | None) -> str:
    """The role that a header of this meaning plays: seeds, folds and subjects are all runs."""
    return (
        "run"
        if meaning in RUN_KINDS
        else {"iteration": "step", "dimension": "by"}.get(meaning or "", meaning or "")
    )


def means_all(label: str) -> bool:
    """Labels such as "All datasets" or "总体", which may stand for the other rows together."""
    return bool(_ALL.fullmatch(label.lower()))


def could_be_name(label: str) -> bool:
    """Summary words that also name methods, such as filling gaps with the mean or pooling by the maximum."""
    return label.lower() in ("mean", "median", "max", "min", "sum", "best", "se", "cv", "ci", "sd")


@lru_cache(maxsize=65536)
def metric_of(header: str) -> str | None:
    """The word in a header that names a measured quantity, such as "acc" in "best_test_acc"."""
    match = _METRIC.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower())
    return match and match[0]


def are_metrics(names: Sequence[str]) -> bool:
    """Precision and recall are metrics; "time before" and "time after" are groups."""
    words = [metric_of(name) for name in names]
    return len(set(words) - {None}) > 1 and 2 * words.count(None) <= len(words)


@lru_cache(maxsize=65536)
def numbered(label: str) -> tuple[str, float] | None:
    """The word and the number of a label such as "Run 3", "第3次", "第三次", "3rd" or "3"."""
    match = _NUMBERED.fullmatch(
        re.sub(_CHINESE_ORDINAL, _in_digits, label) if "第" in label else label.lower()
    )
    if not match:
        return None
    after = match[3] and re.sub(r"^(st|nd|rd|th)\b", "", match[3])
    return fold(match[1] + after).removeprefix("第"), float(match[2])


def _in_digits(ordinal: re.Match[str]) -> str:
    tens, ten, units = ordinal[0].rpartition("十")
    return str(10 * bool(ten) * (_NUMERALS.index(tens) + 1) + bool(units) * (_NUMERALS.index(units) + 1))


def are_functions(labels: Sequence[str]) -> bool:
    """F1, F2 and so on, which nobody calls a method, as some do P1 and P2."""
    return all(re.fullmatch(r"[fF]\d+", label) for label in labels)


def role_of_series(labels: Sequence[str]) -> str | None:
    """What labels such as "Run 1", "Run 2" or "F1", "F2" count; "number" for bare numbers."""
    labels = labels[:50]
    words = list(map(fold, labels))
    if 2 * sum(bool(_PROBLEM.fullmatch(word)) for word in words) > len(words):
        return "problem"
    algorithms = sum(bool(_ALGORITHM.fullmatch(word)) for word in words)
    if 2 * algorithms > len(words) or any(map(_OWN_METHOD.fullmatch, words)):
        return "group"
    stems = {parts[0] if parts else None for parts in map(numbered, labels)}
    stem = stems.pop() if len(stems) == 1 else None
    return None if stem is None else role_of(stem) if stem else "number"
