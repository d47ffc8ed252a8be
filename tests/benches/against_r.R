# Prints the CPU seconds that R takes to fit one model of a public set, standard errors included.
# Debian: r-cran-ordinal r-cran-lmertest. Usage: Rscript against_r.R FOLDER NAME FORMULA
suppressMessages({ library(ordinal); library(lmerTest) })
arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[2]
formula <- as.formula(arguments[3])
load_set <- function(file) read.csv(file.path(arguments[1], file))

rows <- switch(name,
  ordinal_crossed = subset(load_set("llm-rubric/synth_human_ratings.csv"), Q0 %in% 1:4),
  binary_laplace = , binary_quadrature = load_set("evouna/nq_answers.csv"),
  numeric_factorial = load_set("hanna/llm_ratings.csv"),
  subset(load_set("summeval/human_ratings.csv"), rater_kind == "expert"))
columns <- all.vars(formula)
rows[columns[-1]] <- lapply(rows[columns[-1]], factor)
family <- sub("_.*", "", name)
if (family == "ordinal") rows[[columns[1]]] <- ordered(rows[[columns[1]]])
nodes <- switch(name, ordinal_quadrature = 15, binary_quadrature = 25, 1)

seconds <- function() {
  time <- system.time(vcov(switch(family,
    ordinal = clmm(formula, data = rows, nAGQ = nodes),
    binary = glmer(formula, rows, binomial, nAGQ = nodes, control = glmerControl("bobyqa")),
    numeric = lmer(formula, rows))))
  time[["user.self"]] + time[["sys.self"]]
}
# A first call also loads code, which would be most of a short fit.
first <- seconds()
cat(if (first < 5) min(first, seconds()) else first)
