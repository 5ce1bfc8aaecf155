//go:build demo

package main

// Course is empty in the build that only runs the demos.
type Course struct{}
