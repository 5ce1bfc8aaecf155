package main

type budgetCmd struct{}
