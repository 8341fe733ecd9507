"""Child processes that never outlive their caller: a user's code, the solver, a user's command."""
