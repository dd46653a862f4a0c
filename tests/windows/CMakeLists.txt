# Programs that the tests run under Wine.
