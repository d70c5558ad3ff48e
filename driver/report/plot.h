// The plot of a survey's distinct findings over its iterations.
#pragma once

#include <stdio.h>

#include <jansson.h>

// Prints it as an SVG element for the HTML page, whose style sheet colours it.
void plot_findings(FILE *out, const json_t *survey);
