package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// pids are processes whose use of the machine is counted together.
type pids []int

// Fields of /proc/PID/stat, counted from the one after the program's name.
const statState, statParent, statUser, statSystem, statResident = 0, 1, 11, 12, 21

func readStat(pid int) ([]string, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])), err
}

// hasExited is for a child that has not been waited for.
func hasExited(pid int) bool { return must(readStat(pid))[statState] == "Z" }

// descendants returns a process's children, and theirs.
func descendants(parent int) (found pids) {
	for _, entry := range must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if stat, err := readStat(pid); err == nil && stat[statParent] == strconv.Itoa(parent) {
			found = append(append(found, pid), descendants(pid)...)
		}
	}
	return found
}

func (all pids) sum(field int) (total float64) {
	for _, pid := range all {
		total += must(strconv.ParseFloat(must(readStat(pid))[field], 64))
	}
	return total
}

// cpu is the seconds that they have run, in the kernel too.
func (all pids) cpu() float64 {
	const ticksPerSecond = 100
	return (all.sum(statUser) + all.sum(statSystem)) / ticksPerSecond
}

func (all pids) residentKB() float64 { return all.sum(statResident) * float64(os.Getpagesize()) / 1024 }
