# Rscript limma.R COUNTS: prints the least seconds that limma-voom, and sva with limma, take in memory.
counts <- as.matrix(read.delim(commandArgs(trailingOnly = TRUE)[1], row.names = 1))
turns <- as.numeric(gsub("^CT|_.*$", "", colnames(counts))) / 24
cosinor <- model.matrix(~ cospi(2 * turns) + sinpi(2 * turns))

test <- function(data, model) {
  p.adjust(limma::eBayes(limma::lmFit(data, model)[, 2:3])$F.p.value, method = "BH")
}
libraries <- function() edgeR::calcNormFactors(edgeR::DGEList(counts))
voom <- function() test(limma::voom(libraries(), cosinor), cosinor)
surrogates <- function() {
  logs <- edgeR::cpm(libraries(), log = TRUE)
  capture.output(found <- sva::sva(logs, mod = cosinor, mod0 = matrix(1, length(turns))))
  test(logs, cbind(cosinor, found$sv))
}

least <- function(work) min(replicate(3, system.time(work())[["elapsed"]]))
cat(least(voom), least(surrogates))
