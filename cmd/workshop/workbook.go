//go:build !demo

package main

// Workbook holds the commands of the workbook.
type Workbook struct {
	Lesson  lessonCmd  `cmd:"" help:"Work through the lessons and their exercises."`
	Doctor  doctorCmd  `cmd:"" help:"Check this laptop, and say how to fix what is missing."`
	Prepare prepareCmd `cmd:"" help:"Fetch and build everything, for a room with no network."`
}
