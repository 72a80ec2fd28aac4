# Rscript metacycle.R TABLE METHOD ROWS: prints MetaCycle's seconds a row, without its set-up.
suppressMessages(library(MetaCycle))
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[3])
table <- read.delim(arguments[1], check.names = FALSE, nrows = rows)

seconds <- function(count) {
  system.time(capture.output(meta2d(
    "table.txt", filestyle = "txt", timepoints = as.numeric(names(table)[-1]),
    cycMethod = arguments[2], outIntegration = "noIntegration", outputFile = FALSE,
    releaseNote = FALSE, inDF = table[seq_len(count), ]
  )))[["elapsed"]]
}

invisible(seconds(20))
few <- seconds(20)
cat((seconds(rows) - few) / (rows - 20))
