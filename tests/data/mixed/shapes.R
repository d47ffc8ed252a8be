# Simulates shapes.csv, and writes R's tests of proportional odds and its fit of each cut to shapes.json.
# Debian: r-cran-ordinal r-cran-lme4 r-cran-jsonlite. Run it from this folder.
suppressMessages({ library(ordinal); library(lme4); library(jsonlite) })
set.seed(14)

# Each column of grades has the same thresholds under `p`, and moves them by its own amounts under `q`.
moves <- list(shifted = c(0.8, 0.8, 0.8), tilted = c(0.6, 0.3, 0), narrowed = c(0.7, 0, -0.7), widened = c(-0.5, 0, 0.5))
rows <- expand.grid(case = sprintf("c%03d", 1:250), a = c("p", "q"))
ease <- rnorm(250, 0, 1.5)[rows$case]
for (name in names(moves)) {
  thresholds <- outer(rep(1, nrow(rows)), c(-1.8, 0, 1.8)) - outer(rows$a == "q", moves[[name]])
  rows[[name]] <- 1 + rowSums(ease + rlogis(nrow(rows)) > thresholds)
}
write.csv(rows, "shapes.csv", row.names = FALSE, quote = FALSE)

shape <- function(name) {
  rows$grade <- ordered(rows[[name]])
  assign("graded", rows, globalenv())
  paired <- anova(clmm2(grade ~ a, random = case, data = graded, nAGQ = 15),
                  clmm2(grade ~ 1, nominal = ~a, random = case, data = graded, nAGQ = 15))
  unpaired <- nominal_test(clm(grade ~ a, data = graded))
  cut <- function(least) {
    rows$above <- rows[[name]] >= least
    model <- glmer(above ~ a + (1 | case), rows, binomial, nAGQ = 15, control = glmerControl("bobyqa", tolPwrss = 1e-12))
    table <- coef(summary(model))
    list(formula = "above ~ a + (1|case)", n = nobs(model), log_likelihood = as.numeric(logLik(model)),
         sd = list(case = sqrt(VarCorr(model)$case[1])), estimate = as.list(table[, 1]), std_error = as.list(table[, 2]))
  }
  list(column = name, paired_chi_squared = paired[2, "LR stat."], paired_p_value = paired[2, "Pr(Chi)"],
       unpaired_chi_squared = unpaired["a", "LRT"], unpaired_p_value = unpaired["a", "Pr(>Chi)"], cuts = lapply(2:4, cut))
}
writeLines(paste0(c("[", " ", " ", " "), sapply(lapply(names(moves), shape), toJSON, auto_unbox = TRUE, digits = I(7)),
                  c(",", ",", ",", "]")), "shapes.json")
