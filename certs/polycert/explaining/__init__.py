"""What a checked claim says, why its proof works, and how much room it leaves."""
