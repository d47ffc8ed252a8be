# Simulates the tables in this folder, and writes R's fits of them to fits.json.
# Debian: r-cran-ordinal r-cran-lmertest r-cran-jsonlite. Run it from this folder.
suppressMessages({ library(ordinal); library(lmerTest); library(jsonlite) })
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(20)

grid <- function(cases, ...) expand.grid(case = sprintf("c%02d", seq_len(cases)), ...)
noise <- function(sd, ...) { level <- interaction(..., drop = TRUE); rnorm(nlevels(level), 0, sd)[level] }
thin <- function(rows, share) rows[runif(nrow(rows)) < share, ]
fits <- list()

answer <- function(model) {
  table <- coef(summary(model))
  sds <- if (inherits(model, "clmm")) lapply(model$ST, as.numeric) else
    with(as.data.frame(VarCorr(model)), as.list(setNames(sdcor, grp)))
  fit <- list(n = nobs(model), log_likelihood = as.numeric(logLik(model)), sd = sds,
              estimate = as.list(table[, 1]), std_error = as.list(table[, 2]))
  if (inherits(model, "lmerMod")) {
    fit$satterthwaite_df <- as.list(table[, "df"])
    # lmerTest does not see that the second term of `a / b` contains the first. There, type I is type II.
    nested <- any(attr(terms(model), "factors") == 2)
    fit$type2_anova <- as.data.frame(anova(model, type = if (nested) 1 else 2))
  }
  fit
}

# With large variances, R's default tolerances stop short of the optimum by more than the tests allow.
shape <- function(name, rows, latent, right, nodes = 1) {
  latent <- eval(substitute(latent), rows)
  draw <- function() latent + rlogis(nrow(rows))
  rows <- transform(rows, ordinal = findInterval(draw(), c(-1.5, 0.3, 2)) + 1, binary = as.integer(draw() > 0),
                    numeric = round(5 + draw(), 1))
  write.csv(rows, paste0(name, ".csv"), row.names = FALSE, quote = FALSE)
  rows <- transform(read.csv(paste0(name, ".csv"), stringsAsFactors = TRUE), ordinal = ordered(ordinal))
  for (family in c("ordinal", "binary", "numeric")) for (count in if (family == "numeric") 1 else nodes) {
    text <- paste(family, "~", right)
    formula <- as.formula(text)
    model <- switch(family,
      ordinal = clmm(formula, data = rows, nAGQ = count, control = clmm.control(gradTol = 1e-8, maxIter = 200)),
      binary = glmer(formula, rows, binomial, nAGQ = count, control = glmerControl("bobyqa", tolPwrss = 1e-12)),
      numeric = lmer(formula, rows, control = lmerControl("bobyqa")))
    fits[[paste(name, family, count)]] <<-
      c(list(file = paste0(name, ".csv"), formula = text, family = family, nodes = count), answer(model))
  }
}

shape("nested", grid(20, a = c("p", "q"), b = c("x", "y"), run = 1:3),
      0.6 * (a == "q") - 0.5 * (b == "y") + noise(1.2, case) + noise(0.9, case, a) + noise(0.8, case, b) +
        noise(0.8, case, a, b),
      "a * b + (1|case) + (1|case:a) + (1|case:b) + (1|case:a:b)")
shape("crossed", thin(grid(25, a = c("p", "q", "r"), rater = paste0("r", 10:21)), 0.3),
      0.5 * as.integer(a) - 1 + noise(1, case) + noise(0.8, case, a) + noise(1, rater),
      "a + (1|case) + (1|case:a) + (1|rater)")
shape("unbalanced", subset(thin(grid(30, a = c("p", "q", "r"), b = c("x", "y"), run = 1:2), 0.6), a != "q" | b != "y"),
      0.8 * (a == "r") * (b == "y") + noise(1.3, case), "a * b + (1|case)", c(1, 9))
shape("boundary", grid(24, a = c("p", "q"), run = 1:3, batch = c("u", "v")) |> transform(batch = paste0(batch, run)),
      0.5 * (a == "q") + noise(0.2, case), "a + (1|case) + (1|case:a) + (1|batch)")
shape("large", grid(40, a = c("p", "q"), run = 1:3), (a == "q") + noise(4, case), "a + (1|case)", c(1, 25))
shape("between", transform(thin(grid(24, b = c("x", "y", "z"), run = 1:3), 0.85),
                           a = c("p", "q")[as.integer(case) %% 2 + 1], topic = paste0("t", (as.integer(case) - 1) %/% 2)),
      0.7 * (a == "q") + 0.4 * (b == "z") + noise(1.2, topic) + noise(1, case), "a / b + (1|topic/case)")

writeLines(c('{"fits": {', paste0('"', names(fits), '": ', sapply(fits, toJSON, auto_unbox = TRUE, digits = I(7)),
                                  c(rep(",", length(fits) - 1), "")), "}}"), "fits.json")
