# Rscript peers.R FILE ARE_COUNTS. The file's first line holds the hours, and the others the values.
# Prints each row's q for a 24-hour cosine: by limma, and by limma with sva's surrogate variables.
arguments <- commandArgs(trailingOnly = TRUE)
lines <- unname(as.matrix(read.table(arguments[1])))
turns <- lines[1, ] / 24
values <- lines[-1, ]
cosinor <- model.matrix(~ cospi(2 * turns) + sinpi(2 * turns))

q_of <- function(data, model, trend) {
  fit <- limma::eBayes(limma::lmFit(data, model)[, 2:3], trend = trend)
  p.adjust(fit$F.p.value, method = "BH")
}

if (as.logical(arguments[2])) {
  libraries <- edgeR::calcNormFactors(edgeR::DGEList(values))
  plain <- q_of(limma::voom(libraries, cosinor), cosinor, trend = FALSE)
  values <- edgeR::cpm(libraries, log = TRUE)
} else {
  plain <- q_of(values, cosinor, trend = TRUE)
}

set.seed(1)
sink(nullfile())
surrogates <- suppressMessages(sva::sva(values, mod = cosinor, mod0 = matrix(1, length(turns))))
sink()
adjusted <- q_of(values, cbind(cosinor, if (surrogates$n.sv > 0) surrogates$sv), trend = TRUE)
writeLines(paste(plain, adjusted))
