//go:build !demo

package main

// Course holds the commands that the demos do without, so that their first build is short.
type Course struct {
	Workbook `embed:""`
	Cluster  `embed:""`
}
