# What an R user would write for the same answers: Rscript peers.R FUNCTION print|time [FILE.csv]

described <- function(runs) c(mean = mean(runs), sd = sd(runs), quantile(runs, 1:3 / 4))
runs_of <- function(wide) lapply(wide, function(runs) runs[!is.na(runs)])
normality <- function(runs) shapiro.test(head(runs, 5000))$p.value # R takes no more

tukey <- function(wide) TukeyHSD(aov(values ~ ind, stack(wide)))

one_way <- function(wide) {
  long <- stack(wide)
  fit <- aov(values ~ ind, long)
  about <- sapply(wide, described)
  spread <- abs(long$values - about["50%", as.integer(long$ind)])
  variance <- about["sd", ]^2
  effects <- outer(about["mean", ], about["mean", ], "-") / sqrt(outer(variance, variance, "+") / 2)
  levene <- oneway.test(spread ~ long$ind, var.equal = TRUE)
  list(about, sapply(wide, normality), levene, summary(fit), TukeyHSD(fit), effects)
}

by_ranks <- function(wide) {
  groups <- runs_of(wide)
  pairs <- combn(groups, 2, function(pair) {
    test <- exactRankTests::wilcox.exact(pair[[1]], pair[[2]], exact = TRUE)
    c(test$p.value, test$statistic / prod(lengths(pair)), median(outer(pair[[1]], pair[[2]], "-")))
  })
  checks <- list(sapply(groups, described), sapply(groups, normality))
  list(checks, kruskal.test(groups), p.adjust(pairs[1, ], "holm"), pairs[-1, ])
}

signed_ranks <- function(scores, pairs) {
  tests <- apply(pairs, 2, function(pair) {
    differences <- scores[, pair[1]] - scores[, pair[2]]
    test <- wilcox.test(differences)
    count <- sum(differences != 0)
    c(test$p.value, 4 * test$statistic / (count * (count + 1)) - 1)
  })
  list(friedman.test(scores), rowMeans(apply(scores, 1, rank)), p.adjust(tests[1, ], "holm"), tests[2, ])
}

across_problems <- function(table) {
  scores <- as.matrix(table[-1])
  list(apply(scores, 2, described), signed_ranks(scores, combn(ncol(scores), 2)))
}

suite <- function(rows) {
  within <- lapply(split(rows, rows$problem), function(own) {
    groups <- split(own$value, own$algorithm)
    tests <- sapply(groups[-1], function(runs) {
      test <- wilcox.test(runs, groups[[1]], exact = FALSE)
      c(test$p.value, test$statistic / length(runs)^2)
    })
    rbind(sapply(groups, described), p = c(NA, p.adjust(tests[1, ], "holm")), effect = c(NA, tests[2, ]))
  })
  means <- t(sapply(within, function(own) own["mean", ]))
  list(do.call(rbind, within), signed_ranks(means, rbind(2:ncol(means), 1)))
}

each_step <- function(rows) {
  sapply(split(seq_len(nrow(rows)), rows[c("problem", "generation")]), function(own) {
    groups <- split(rows$error[own], rows$algorithm[own])
    sapply(groups[-1], function(runs) wilcox.test(runs, groups[[1]], exact = FALSE)$p.value)
  })
}

runs_for_effect <- function() power.t.test(delta = 0.5, power = 0.8)
runs_from_pilot <- function(pilot) power.t.test(delta = 0.5, sd = sqrt(mean(sapply(pilot, var))), power = 0.8)

factorial_anova <- function(rows) {
  options(contrasts = c("contr.sum", "contr.poly"))
  factors <- head(names(rows), -1)
  fit <- aov(reformulate(paste(factors, collapse = "*"), "y"), rows)
  balanced <- length(unique(c(table(rows[factors])))) == 1
  terms <- if (balanced) summary(fit) else drop1(fit, ~., test = "F")
  list(terms, TukeyHSD(fit, factors), normality(residuals(fit)))
}

preferences <- function(rows) {
  design <- cbind(1, (model.matrix(~ first - 1, rows) - model.matrix(~ second - 1, rows))[, -1])
  scales <- t(sapply(split(seq_len(nrow(rows)), rows$subject), function(own) {
    c(0, lm.fit(design[own, ], rows$score[own])$coefficients[-1])
  }))
  overall <- anova(lm(scales ~ 1), X = ~1, test = "Spherical")
  pairs <- combn(ncol(scales), 2, function(pair) {
    test <- t.test(scales[, pair[1]], scales[, pair[2]], paired = TRUE)
    c(test$p.value, test$conf.int)
  })
  list(colMeans(scales), overall, p.adjust(pairs[1, ], "holm"), pairs[-1, ])
}

screened_pca <- function(table) {
  values <- as.matrix(table)
  while (max(inflation <- diag(solve(cor(values)))) > 1 / (1 - 0.9^2)) values <- values[, -which.max(inflation)]
  z <- scale(values)
  ranked <- function(rows) {
    pca <- eigen(cor(values[rows, ]), symmetric = TRUE)
    kept <- seq_len(which(cumsum(pca$values) >= 0.85 * ncol(z))[1])
    rank(z %*% (pca$vectors[, kept, drop = FALSE] %*% (pca$values * sign(colSums(pca$vectors)))[kept]))
  }
  ranks <- replicate(200, ranked(sample(nrow(z), replace = TRUE)))
  list(ranked(seq_len(nrow(z))), apply(ranks, 1, quantile, c(0.025, 0.975)))
}

range_tails <- function(wide) ptukey(wide[[1]], 20, 580, lower.tail = FALSE)

exact_rank_sums <- function(wide) {
  half <- ncol(wide) / 2
  exact <- function(x, y) exactRankTests::wilcox.exact(x, y, exact = TRUE)$p.value
  mapply(exact, wide[1:half], wide[half + 1:half])
}

main <- function(name, mode, path = NULL) {
  options(warn = -1, max.print = 200) # one screen, as nofluke prints
  data <- lapply(path, read.csv, stringsAsFactors = TRUE)
  if (mode == "print") return(print(do.call(name, data)))
  seconds <- c() # the rule of harness.best
  while (length(seconds) < 7 && sum(seconds) < if (length(seconds) > 1) 0.7 else 2) {
    start <- Sys.time()
    do.call(name, data)
    seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(min(seconds))
}

invisible(do.call(main, as.list(commandArgs(trailingOnly = TRUE))))
