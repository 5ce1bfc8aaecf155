// Package lessons carries the workbook's files inside the workshop binary.
package lessons

import "embed"

// Files is this folder: the pages, hints, starters and solutions, and the supplied shop.
//
//go:embed *.md [01]* shop
var Files embed.FS
