state_learners = files('cluster_scripts.c', 'learners.c', 'scripts.c')
suites += {'state': ['fixtures', 'continuing', 'forged']}
suite_helpers += {'state': state_learners + files('survey.c')}

# Writes the fixtures of a new format; see docs/state.md.
executable('write-fixtures', 'write.c', 'survey.c', state_learners, include_directories: '..', dependencies: [qbid_dep, zlib])
