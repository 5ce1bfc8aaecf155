package main

type rolloutCmd struct{}
