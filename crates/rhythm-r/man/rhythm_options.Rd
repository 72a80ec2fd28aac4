\name{rhythm_options}
\alias{rhythm_options}
\title{List the Options of a Function}
\description{
Every option of the command \command{rhythm} is an argument of the function of the same name. Where
the help speaks of \code{LO:HI} or a comma list, a vector serves as well.
}
\usage{
rhythm_options(command = c("detect", "compare", "period", "simulate", "power"))
}
\arguments{
\item{command}{The name of the function.}
}
\value{
A data frame with the name of each \code{option} and its \code{help}, which gives the default.
}
\examples{
rhythm_options("compare")$option
}
