from bibgraph.cli import main

main()
