//go:build !demo

package main

// Workbook holds the commands of the workbook.
type Workbook struct{}
