from gametheory.cli.app import main

main()
