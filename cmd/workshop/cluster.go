//go:build !demo

package main

// Cluster holds the commands of the Kubernetes walkthrough.
type Cluster struct{}
