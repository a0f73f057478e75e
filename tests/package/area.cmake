pixlane_test_options(test_install.py test_toolchains.py test_manual.py test_distributions.py NATIVE UNSANITISED)
pixlane_test_options(test_install.py test_toolchains.py COST 120)
