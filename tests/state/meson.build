state_learners = files('learners.c')
suites += {'state': ['fixtures']}
suite_helpers += {'state': state_learners}

# Writes the fixtures of a new format; see docs/state.md.
executable('write-fixtures', 'write.c', state_learners, include_directories: '..', dependencies: qbid_dep)
