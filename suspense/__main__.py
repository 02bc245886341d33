from suspense.cli import main

main()
