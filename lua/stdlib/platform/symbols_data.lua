-- The names that the platform's libraries define. `make symbol-tables` writes this file, and took it from
-- Debian's libc6 2.43, musl 1.2.6, libstdc++6 16.2.0 and the rest.
--
-- a_{x,y} stands for a_x and a_y, and a final * for any ending. `since` is the first version that has the names, if
-- some platform is older. `musl` says that musl has them too.
local M = {}

-- What each library loads, besides libc.
M.LOADS = {
  ["libstdc++.so.6"] = "libgcc_s.so.1 libm.so.6",
  ["libmvec.so.1"] = "libm.so.6",
  ["libGL.so.1"] = "libX11.so.6",
  ["libglib-2.0.so.0"] = "libatomic.so.1 libm.so.6",
  ["libgobject-2.0.so.0"] = "libatomic.so.1 libglib-2.0.so.0 libm.so.6",
  ["libgthread-2.0.so.0"] = "libatomic.so.1 libglib-2.0.so.0 libm.so.6",
  ["libSM.so.6"] = "libICE.so.6",
  ["libXext.so.6"] = "libX11.so.6",
  ["libXrender.so.1"] = "libX11.so.6",
}

M.NAMES = {
  { library = "libc.so.6", [[
    _IO_2_1_std{err_,in_,out_}
    _IO_{adjust_column,adjust_wcolumn,default_doallocate,default_finish,default_pbackfail,default_uflow}
    _IO_{default_xsgetn,default_xsputn,do_write,doallocbuf,fclose,fdopen,feof,ferror,fflush,fgetpos,fgetpos64}
    _IO_f{gets,ile_attach,ile_close,ile_close_it,ile_doallocate,ile_finish,ile_fopen,ile_init,ile_jumps,ile_open}
    _IO_file_{overflow,read,seek,seekoff,setbuf,stat,sync,underflow,write,xsputn}
    _IO_f{lockfile,lush_all,lush_all_linebuffered,open,printf,puts,read,ree_backup_area,ree_wbackup_area,setpos}
    _IO_{fsetpos64,ftell,ftrylockfile,funlockfile,fwrite,getline,getline_info,gets,init,init_marker,init_wmarker}
    _IO_iter_{begin,end,file,next}
    _IO_{least_wmarker,link_in,list_all,list_lock,list_resetlock,list_unlock,marker_delta,marker_difference,padn}
    _IO_{peekc_locked,popen,printf,proc_close,proc_open,puts,remove_marker,seekmark,seekoff,seekpos,seekwmark}
    _IO_s{etb,etbuffer,etvbuf,getn,printf,putbackc,putbackwc,scanf,tderr_,tdin_,tdout_,tr_init_readonly}
    _IO_str_{init_static,overflow,pbackfail,seekoff,underflow}
    _IO_s{ungetc,ungetwc,witch_to_get_mode,witch_to_main_wget_area,witch_to_wbackup_area,witch_to_wget_mode}
    _IO_{un_link,ungetc,unsave_markers,unsave_wmarkers,vfprintf,vfscanf,vsprintf,wdefault_doallocate}
    _IO_wdefault_{finish,pbackfail,uflow,xsgetn,xsputn}
    _IO_w{do_write,doallocbuf,file_jumps,file_overflow,file_seekoff,file_sync,file_underflow,file_xsputn}
    _IO_w{marker_delta,setb}
    _{Unwind_Find_FDE,__brk_addr,_adjtimex,_aeabi_MB_CUR_MAX,_aeabi_assert,_aeabi_errno_addr,_aeabi_localeconv}
    __a{fter_morecore_hook,rch_prctl,rgz_count,rgz_next,rgz_stringify,sprintf,ssert,ssert_perror_fail}
    __backtrace{,_symbols,_symbols_fd}
    __{bsd_getpgrp,bzero,check_rhosts_file,chk_fail,clone,close,cmsg_nxthdr,confstr_chk,connect,ctype32_b}
    __ctype{32_tolower,32_toupper,_b,_tolower,_toupper}
    __{curbrk,cyg_profile_func_enter,cyg_profile_func_exit,dcgettext,default_morecore,deregister_frame}
    __deregister_frame_info{,_bases}
    __{dgettext,divdi3,dn_comp,dn_expand,dn_skipname,dup2,endmntent,fcntl,ffs,fgets_chk,fgets_unlocked_chk}
    __f{getws_chk,getws_unlocked_chk,inite,initef,initel,ork,printf_chk,pu_control,rame_state_for,ree_hook}
    __{fwprintf_chk,fxstat64,fxstatat64,getcwd_chk,getdomainname_chk,getgroups_chk,gethostname_chk,getlogin_r_chk}
    __get{mntent_r,pagesize,pgid,pid,s_chk,timeofday,wd_chk}
    __{gmtime_r,isascii_l,isctype,isinf,isinff,isinfl,isnan,isnanf,isnanl,iswctype,ivaliduser}
    __key_{decryptsession_pk_LOCAL,encryptsession_pk_LOCAL,gendes_LOCAL}
    __lib{anl_version_placeholder,c_allocate_rtsig,c_calloc,c_free,c_freeres,c_init_first,c_mallinfo,c_malloc}
    __libc_{mallopt,memalign,pvalloc,realloc,sa_len,stack_end,valloc}
    __lib{dl_version_placeholder,pthread_version_placeholder,rt_version_placeholder,util_version_placeholder}
    __{lseek,lxstat64,malloc_hook,malloc_initialize_hook,mbrlen,mbrtowc,mbsnrtowcs_chk,mbsrtowcs_chk,mbstowcs_chk}
    __mem{align_hook,cpy_by2,cpy_by4,cpy_c,cpy_chk,cpy_g,move_chk,pcpy,pcpy_by2,pcpy_by4,pcpy_byn,pcpy_chk}
    __mem{pcpy_small,set_cc,set_ccn_by2,set_ccn_by4,set_cg,set_chk,set_gcn_by2,set_gcn_by4,set_gg}
    __{moddi3,monstartup,morecore,nanosleep,nldbl__IO_fprintf,nldbl__IO_printf,nldbl__IO_sprintf,nldbl__IO_sscanf}
    __nldbl__{IO_vfprintf,IO_vfscanf,IO_vsprintf,_asprintf,_fprintf_chk,_fwprintf_chk,_printf_chk,_printf_fp}
    __nldbl___{snprintf_chk,sprintf_chk,strfmon_l,swprintf_chk,syslog_chk,vfprintf_chk,vfscanf,vfwprintf_chk}
    __nldbl___v{printf_chk,snprintf,snprintf_chk,sprintf_chk,sscanf,strfmon,strfmon_l,swprintf_chk,syslog_chk}
    __nldbl_{__vwprintf_chk,__wprintf_chk,asprintf,dprintf,fprintf,fscanf,fwprintf,fwscanf,obstack_printf}
    __nldbl_{obstack_vprintf,printf,printf_size,scanf,snprintf,sprintf,sscanf,strfmon,strfmon_l,swprintf,swscanf}
    __nldbl_{syslog,vasprintf,vdprintf,vfprintf,vfscanf,vfwprintf,vfwscanf,vprintf,vscanf,vsnprintf,vsprintf}
    __nldbl_{vsscanf,vswprintf,vswscanf,vsyslog,vwprintf,vwscanf,wprintf,wscanf}
    __nss_{configure_lookup,database_lookup,group_lookup,hostname_digits_dots,hosts_lookup,next,passwd_lookup}
    __{open,open64,pipe,poll,pread64,pread64_chk,pread_chk,printf_chk,printf_fp,profile_frequency}
    __pthread_{cleanup_routine,getspecific,key_create,mutex_destroy,mutex_init,mutex_lock,mutex_trylock}
    __pthread_mutex{_unlock,attr_destroy,attr_init,attr_settype}
    __pthread_{once,register_cancel,register_cancel_defer,rwlock_destroy,rwlock_init,rwlock_rdlock}
    __pthread_rwlock_{tryrdlock,trywrlock,unlock,wrlock}
    __pthread_{setspecific,unregister_cancel,unregister_cancel_restore,unwind_next}
    __{ptsname_r_chk,pwrite64,rawmemchr,rcmd_errstr,read,read_chk,readlink_chk,readlinkat_chk,realloc_hook}
    __re{alpath_chk,cv_chk,cvfrom_chk,gister_atfork,gister_frame,gister_frame_info,gister_frame_info_bases}
    __register_frame_{info_table,info_table_bases,table}
    __res_{dnok,hnok,init,mailok,mkquery,nclose,ninit,nmkquery,nquery,nquerydomain,nsearch,nsend,ownok,query}
    __res_{querydomain,randomid,search,send} __rpc_thread_{createerr,svc_fdset,svc_max_pollfd,svc_pollfd}
    __s{brk,ched_get_priority_max,ched_get_priority_min,ched_getparam,ched_getscheduler,ched_setscheduler}
    __s{ched_yield,ecure_getenv,elect,end,etmntent,etpgid,igaction,igaddset,igdelset,igismember,igpause,igsuspend}
    __s{nprintf_chk,printf_chk,tatfs,tpcpy,tpcpy_chk,tpcpy_g,tpcpy_small,tpncpy,tpncpy_chk,trcasecmp,trcasestr}
    __strc{at_c,at_chk,at_g,hr_c,hr_g,hrnul_c,hrnul_g,mp_gg,py_chk,py_g,py_small,spn_c1,spn_c2,spn_c3,spn_cg}
    __str{cspn_g,dup,error_r,fmon_l,ftime_l,len_g,ncat_chk,ncat_g,ncmp_g,ncpy_by2,ncpy_by4,ncpy_byn,ncpy_chk}
    __str{ncpy_gg,ndup,pbrk_c2,pbrk_c3,pbrk_cg,pbrk_g,rchr_c,rchr_g,sep_1c,sep_2c,sep_3c,sep_g,spn_c1,spn_c2}
    __str{spn_c3,spn_cg,spn_g,str_cg,str_g,tod_internal,tof_internal,tok_r,tok_r_1c,tol_l,told_internal,toll_l}
    __strto{q_internal,ul_l,ull_l,uq_internal}
    __{strverscmp,swprintf_chk,sysconf,sysctl,syslog_chk,toascii_l,towctrans,ttyname_r_chk,udivdi3,umoddi3}
    __{underflow,vfork,vfprintf_chk,vfscanf,vfwprintf_chk,vprintf_chk,vsnprintf,vsnprintf_chk,vsprintf_chk}
    __{vsscanf,vswprintf_chk,vsyslog_chk,vwprintf_chk,wait,waitpid,wcpcpy_chk,wcpncpy_chk,wcrtomb_chk}
    __wcs{casecmp_l,cat_chk,cpy_chk,ncasecmp_l,ncat_chk,ncpy_chk,nrtombs_chk,rtombs_chk,tod_internal,tod_l}
    __wcsto{f_internal,f_l,l_internal,l_l,ld_internal,ld_l,ll_internal,ll_l,mbs_chk,ul_internal,ul_l,ull_internal}
    __w{cstoull_l,ctomb_chk,memcpy_chk,memmove_chk,mempcpy_chk,memset_chk,overflow,printf_chk,rite,uflow}
    _{_wunderflow,_xpg_sigpause,_xstat64,authenticate,dl_mcount,dl_mcount_wrapper,dl_mcount_wrapper_check}
    _{libc_intl_domainname,mcleanup,mcount,nl_default_dirname,nl_domain_bindings,nl_msg_cat_cntr,null_auth}
    _obstack{,_allocated_p,_begin,_begin_1,_free,_memory_used,_newchunk} _pthread_cleanup_p{op_restore,ush_defer}
    _{r_debug,res,res_hconf,rpc_dtablesize,seterr_reply,sys_errlist,sys_nerr,sys_siglist,tolower,toupper}
    a{ddseverity,dvance,io_cancel64,io_error64,io_fsync64,io_init,io_read64,io_return64,io_suspend64,io_write64}
    a{lphasort64,rgp_err_exit_status,rgp_error,rgp_failure,rgp_help,rgp_parse,rgp_program_bug_address}
    argp_program_version{,_hook}
    arg{p_state_help,p_usage,z_add,z_add_sep,z_append,z_count,z_create,z_create_sep,z_delete,z_extract,z_insert}
    argz_{next,replace,stringify} authdes_{create,getucred,pk_create}
    auth{none_create,unix_create,unix_create_default} backtrace{,_symbols,_symbols_fd} bdflush bindresvport
    c{allrpc,anonicalize_file_name,bc_crypt,free,hflags,lnt_broadcast,lnt_create,lnt_pcreateerror,lnt_perrno}
    clnt{_perror,_spcreateerror,_sperrno,_sperror,raw_create,tcp_create,udp_bufcreate,udp_create,unix_create}
    creat{64,e_module} d{es_setparity,laddr1,lmopen,lvsym,rand48_r,ysize}
    e{cb_crypt,cvt_r,ndaliasent,ndfsent,ndnetgrent,ndrpcent,ndttyent,nvz_add,nvz_entry,nvz_get,nvz_merge}
    envz_{remove,strip} er{and48_r,ror,ror_at_line,ror_message_count,ror_one_per_line,ror_print_progname}
    f{attach,chflags,closeall,cvt_r,detach,getgrent_r,getpos64,getpwent_r,getspent_r,initel,open64,reopen64}
    fs{eeko64,etpos64,tatfs64,tatvfs64} ft{ello64,runcate64,w64} gai_{cancel,error,suspend}
    get{_kernel_syms,_myaddress,addrinfo_a,aliasbyname,aliasbyname_r,aliasent,aliasent_r,context,date_r}
    get{direntries,direntries64,fsent,fsfile,fsspec,grent_r,hostent_r,ipv4sourcefilter,msg,netbyaddr_r}
    getnet{byname_r,ent_r,grent,grent_r,name} getp{msg,rotobyname_r,rotobynumber_r,rotoent_r,t,ublickey,w,went_r}
    getr{limit64,pcbyname,pcbyname_r,pcbynumber,pcbynumber_r,pcent,pcent_r,pcport}
    get{secretkey,servent_r,sourcefilter,spent_r,ttyent,ttynam,utent_r,utid_r,utline_r,utmp,utmpx,wd}
    glob{64,_pattern_p,free64} gnu_dev_m{ajor,akedev,inor} gnu_get_libc_{release,version} group_member gsignal gtty
    h_errlist h_nerr host2netname
    in{b,et6_opt_append,et6_opt_find,et6_opt_finish,et6_opt_get_val,et6_opt_init,et6_opt_next,et6_opt_set_val}
    inet6_option_{alloc,append,find,init,next,space} inet6_rth_{add,getaddr,init,reverse,segments,space}
    inet_nsap_{addr,ntoa}
    i{nitstate_r,nl,nnetgr,nw,ruserok,ruserok_af,sctype,sfdtype,sinf,sinff,sinfl,snan,snanf,snanl} jrand48_r
    key_decryptsession{,_pk} key_encryptsession{,_pk} key_{gendes,get_conv,secretkey_is_set,setnet,setsecret}
    l{cong48_r,io_listio64,lseek,oc1,oc2,ockf64,ocs,ogin,ogout,ogwtmp,rand48_r,seek64}
    ma{kecontext,llinfo,lloc_stats,lloc_trim,llopt,llwatch} mcheck{,_check_all,_pedantic}
    m{count,emfrob,kstemp64,map64,odify_ldt,oncontrol,onstartup,probe,rand48_r,trace,untrace} netname2{host,user}
    n{fsservctl,ftw64,rand48_r,tp_adjtime,tp_gettime}
    obstack_{alloc_failed_handler,exit_failure,free,printf,vprintf} o{n_exit,pen64,penat64,utb,utl,utw}
    p{arse_printf_format,asswd2des,map_getmaps,map_getport,map_rmtcall,map_set,map_unset,osix_fadvise64}
    p{osix_fallocate64,read64,rintf_size,rintf_size_info,rofil,rofil_counter,thread_attr_getaffinity_np}
    pthread_attr_{getstackaddr,setaffinity_np,setstackaddr}
    pthread_{kill_other_threads_np,mutex_consistent_np,mutexattr_getkind_np,mutexattr_getprioceiling}
    pthread_mutexattr_{getrobust_np,setkind_np,setprioceiling,setrobust_np}
    pthread_rwlockattr_{getkind_np,setkind_np} p{thread_yield,utmsg,utpmsg,valloc,write64} qecvt{,_r} qfcvt{,_r}
    qgcvt query_module
    r{andom_r,awmemchr,cmd,cmd_af,e_comp,e_compile_fastmap,e_compile_pattern,e_exec,e_match,e_match_2}
    re_{max_failures,search,search_2,set_registers,set_syntax,syntax_options} readdir64{,_r}
    register{_printf_function,rpc}
    r{evoke,exec,exec_af,execoptions,pc_createerr,pmatch,resvport,resvport_af,time,userok,userok_af,userpass}
    s{candir64,eed48_r,endfile64,etaliasent,etcontext,etfsent,ethostid,etipv4sourcefilter,etlogin,etnetgrent}
    set{rlimit64,rpcent,sourcefilter,state_r,ttyent} sgetspent{,_r} sig{block,getmask,return,setmask,stack,vec}
    s{profil,rand48_r,random_r,signal,stk,tatfs64,tatvfs64,tep,trfry,trptime_l,trtol_l,trtoll_l,trtoq,trtoul_l}
    strtou{ll_l,q}
    s{tty,vc_exit,vc_fdset,vc_getreq,vc_getreq_common,vc_getreq_poll,vc_getreqset,vc_max_pollfd,vc_pollfd}
    svc{_register,_run,_sendreply,_unregister,authdes_stats,err_auth,err_decode,err_noproc,err_noprog}
    svcerr_{progvers,systemerr,weakauth}
    svc{fd_create,raw_create,tcp_create,udp_bufcreate,udp_create,udp_enablecache,unix_create,unixfd_create}
    s{wapcontext,ys_errlist,ys_nerr,ys_sigabbrev,ys_siglist,ysctl,ysv_signal}
    t{imelocal,mpfile64,mpnam_r,r_break,runcate64,tyslot} us{elib,er2netname,tat} v{ersionsort64,limit,m86,times}
    wcs{chrnul,tod_l,tof_l,tol_l,told_l,toll_l,toq,toul_l,toull_l,touq} wmempcpy
    xd{ecrypt,r_accepted_reply,r_array,r_authdes_cred,r_authdes_verf,r_authunix_parms,r_bool,r_bytes,r_callhdr}
    xdr_{callmsg,char,cryptkeyarg,cryptkeyarg2,cryptkeyres,des_block,double,enum,float,free,getcredres,hyper,int}
    xdr_{int16_t,int32_t,int64_t,int8_t,key_netstarg,key_netstres,keybuf,keystatus,long,longlong_t,netnamestr}
    xdr_{netobj,opaque,opaque_auth,pmap,pmaplist,pointer,quad_t,reference,rejected_reply,replymsg,rmtcall_args}
    xdr_{rmtcallres,short,sizeof,string,u_char,u_hyper,u_int,u_long,u_longlong_t,u_quad_t,u_short,uint16_t}
    xdr_{uint32_t,uint64_t,uint8_t,union,unixcred,vector,void,wrapstring}
    xdr{mem_create,rec_create,rec_endofrecord,rec_eof,rec_skiprecord,stdio_create} xencrypt
    xprt_{register,unregister}]] },
  { library = "libc.so.6", musl = true, [[
    _{Exit,IO_getc,IO_putc,__tls_get_addr,_aeabi_atexit,_aeabi_memclr,_aeabi_memclr4,_aeabi_memclr8,_aeabi_memcpy}
    __aeabi_mem{cpy4,cpy8,move,move4,move8,set,set4,set8}
    __{assert_fail,ctype_b_loc,ctype_get_mb_cur_max,ctype_tolower_loc,ctype_toupper_loc,cxa_atexit,cxa_finalize}
    __{daylight,duplocale,environ,errno_location,fbufsize,flbf,fpending,fpurge,freadable,freading,freelocale}
    __{fsetlocking,fwritable,fwriting,fxstat,fxstatat,getdelim,gnu_Unwind_Find_exidx,h_errno_location,isalnum_l}
    __is{alpha_l,blank_l,cntrl_l,digit_l,graph_l,lower_l,print_l,punct_l,space_l,upper_l,walnum_l,walpha_l}
    __isw{blank_l,cntrl_l,ctype_l,digit_l,graph_l,lower_l,print_l,punct_l,space_l,upper_l,xdigit_l}
    __{isxdigit_l,libc_current_sigrtmax,libc_current_sigrtmin,libc_start_main,lxstat,newlocale,nl_langinfo_l}
    __{overflow,progname,progname_full,res_state,signbit,signbitf,signbitl,sigsetjmp,stack_chk_fail}
    __st{ack_chk_guard,rcasecmp_l,rcoll_l,rncasecmp_l,rtod_l,rtof_l,rtol_internal,rtold_l,rtoll_internal}
    __strtoul{_internal,l_internal}
    __{strxfrm_l,sysv_signal,timezone,tls_get_addr,tls_get_offset,tolower_l,toupper_l,towctrans_l,towlower_l}
    __{towupper_l,tzname,uflow,uselocale,wcscoll_l,wcsftime_l,wcsxfrm_l,wctrans_l,wctype_l,xmknod,xmknodat}
    __xpg_{basename,strerror_r}
    _{_xstat,environ,exit,flushlbf,longjmp,pthread_cleanup_pop,pthread_cleanup_push,setjmp}
    a{64l,bort,bs,ccept,ccess,cct,ddmntent,djtime,djtimex,io_cancel,io_error,io_fsync,io_read,io_return}
    a{io_suspend,io_write,larm,lphasort,rch_prctl,sctime,sctime_r,sprintf,texit,tof,toi,tol,toll}
    b{asename,cmp,copy,ind,ind_textdomain_codeset,indtextdomain,rk,sd_signal,search,towc,zero}
    ca{lloc,pget,pset,tclose,tgets,topen} cf{getispeed,getospeed,makeraw,setispeed,setospeed,setspeed}
    c{hdir,hmod,hown,hroot,learenv,learerr,learerr_unlocked,lock,lock_getcpuclockid,lock_getres,lock_gettime}
    clo{ck_nanosleep,ck_settime,ne,se,sedir,selog} co{nfstr,nnect,pysign,pysignf,pysignl}
    c{reat,termid,time,time_r,userid}
    d{aemon,aylight,cgettext,cngettext,elete_module,gettext,ifftime,irfd,irname,iv,l_iterate_phdr,laddr,lclose}
    d{lerror,linfo,lopen,lsym,n_expand,ngettext,printf,rand48,up,up2,uplocale}
    e{access,cvt,ndgrent,ndhostent,ndmntent,ndnetent,ndprotoent,ndpwent,ndservent,ndspent,ndusershell,ndutent}
    e{ndutxent,nviron,poll_create,poll_ctl,poll_wait,rand48,rr,rrx,ther_aton,ther_aton_r,ther_hostton,ther_line}
    ether_nto{a,a_r,host} e{uidaccess,xecl,xecle,xeclp,xecv,xecve,xecvp,xit}
    f{accessat,chdir,chmod,chmodat,chown,chownat,close,cntl,cvt,datasync,dopen,dopendir,eof,eof_unlocked,error}
    f{error_unlocked,execve,flush,flush_unlocked,fs,fsl,fsll,getc,getc_unlocked,getgrent,getpos,getpwent,gets}
    fget{s_unlocked,spent,wc,wc_unlocked,ws,ws_unlocked,xattr}
    f{ileno,ileno_unlocked,inite,initef,listxattr,lock,lockfile,memopen,mtmsg,nmatch,open,opencookie,ork,orkpty}
    fp{athconf,rintf,utc,utc_unlocked,uts,uts_unlocked,utwc,utwc_unlocked,utws,utws_unlocked}
    fre{ad,ad_unlocked,e,eaddrinfo,eifaddrs,elocale,movexattr,open,xp,xpf,xpl}
    fs{canf,eek,eeko,etpos,etxattr,tatfs,tatvfs,ync}
    ft{ell,ello,ime,ok,runcate,rylockfile,s_children,s_close,s_open,s_read,s_set,w}
    f{unlockfile,utimes,utimesat,wide,wprintf,write,write_unlocked,wscanf}
    g{ai_strerror,cvt,et_avphys_pages,et_current_dir_name,et_nprocs,et_nprocs_conf,et_phys_pages,etaddrinfo,etc}
    get{c_unlocked,char,char_unlocked,cwd,date,date_err,delim,domainname,dtablesize,egid,env,euid,gid,grent,grgid}
    getgr{gid_r,nam,nam_r,ouplist,oups} gethost{byaddr,byaddr_r,byname,byname2,byname2_r,byname_r,ent,id,name}
    get{ifaddrs,itimer,line,loadavg,login,login_r,mntent,mntent_r,nameinfo,netbyaddr,netbyname,netent,opt}
    get{opt_long,opt_long_only,pagesize,pass,peername,pgid,pgrp,pid,ppid,priority,protobyname,protobynumber}
    get{protoent,pwent,pwnam,pwnam_r,pwuid,pwuid_r,resgid,resuid,rlimit,rusage,s,servbyname,servbyname_r}
    gets{ervbyport,ervbyport_r,ervent,id,ockname,ockopt,pent,pnam,pnam_r,ubopt}
    get{text,timeofday,uid,usershell,utent,utid,utline,utxent,utxid,utxline,w,wc,wc_unlocked,wchar,wchar_unlocked}
    g{etxattr,lob,lobfree,mtime,mtime_r,rantpt}
    h{asmntopt,create,create_r,destroy,destroy_r,error,search,search_r,strerror,tonl,tons} iconv{,_close,_open}
    if_{freenameindex,indextoname,nameindex,nametoindex}
    i{maxabs,maxdiv,n6addr_any,n6addr_loopback,ndex,net_addr,net_aton,net_lnaof,net_makeaddr,net_netof}
    inet_{network,ntoa,ntop,pton} in{it_module,itgroups,itstate,otify_add_watch,otify_init,otify_rm_watch,sque}
    i{octl,operm,opl,salnum,salnum_l,salpha,salpha_l,sascii,sastream,satty,sblank,sblank_l,scntrl,scntrl_l,sdigit}
    is{digit_l,graph,graph_l,lower,lower_l,print,print_l,punct,punct_l,space,space_l,upper,upper_l,walnum}
    isw{alnum_l,alpha,alpha_l,blank,blank_l,cntrl,cntrl_l,ctype,ctype_l,digit,digit_l,graph,graph_l,lower,lower_l}
    isw{print,print_l,punct,punct_l,space,space_l,upper,upper_l,xdigit,xdigit_l} isxdigit{,_l} jrand48 kill{,pg}
    klogctl
    l{64a,abs,chmod,chown,ckpwdf,cong48,dexp,dexpf,dexpl,div,find,getxattr,ink,inkat,io_listio,isten,istxattr}
    l{labs,ldiv,listxattr,ocaleconv,ocaltime,ocaltime_r,ockf,ogin_tty,ongjmp,rand48,removexattr,search,seek}
    lsetxattr lutimes
    m{advise,alloc,alloc_usable_size,blen,brlen,brtowc,bsinit,bsnrtowcs,bsrtowcs,bstowcs,btowc,emalign,emccpy}
    mem{chr,cmp,cpy,mem,move,pcpy,rchr,set}
    m{incore,kdir,kdirat,kdtemp,kfifo,kfifoat,kstemp,ktemp,ktime,lock,lockall,map,odf,odff,odfl,ount,protect}
    mq_{close,getattr,notify,open,receive,send,setattr,timedreceive,timedsend,unlink}
    m{rand48,remap,sgctl,sgget,sgrcv,sgsnd,sync,unlock,unlockall,unmap}
    n{anosleep,ewlocale,ftw,gettext,ice,l_langinfo,l_langinfo_l,rand48,tohl,tohs}
    open{,_memstream,_wmemstream,at,dir,log,pty} opt{arg,err,ind,opt}
    p{athconf,ause,close,error,ersonality,ipe,ivot_root,oll,open,osix_fadvise,osix_fallocate,osix_madvise}
    posix_{memalign,openpt,spawn,spawn_file_actions_addclose,spawn_file_actions_adddup2}
    posix_spawn_file_actions_{addopen,destroy,init}
    posix_spawnattr_{destroy,getflags,getpgroup,getschedparam,getschedpolicy,getsigdefault,getsigmask,init}
    posix_spawnattr_set{flags,pgroup,schedparam,schedpolicy,sigdefault,sigmask}
    p{osix_spawnp,poll,rctl,read,rintf,rogram_invocation_name,rogram_invocation_short_name,select,signal}
    pthread_at{fork,tr_destroy,tr_getdetachstate,tr_getguardsize,tr_getinheritsched,tr_getschedparam}
    pthread_attr_{getschedpolicy,getscope,getstack,getstacksize,init,setdetachstate,setguardsize,setinheritsched}
    pthread_attr_sets{chedparam,chedpolicy,cope,tack,tacksize}
    pthread_barrier{_destroy,_init,_wait,attr_destroy,attr_getpshared,attr_init,attr_setpshared}
    pthread_c{ancel,ond_broadcast,ond_destroy,ond_init,ond_signal,ond_timedwait,ond_wait,ondattr_destroy}
    pthread_condattr_{getclock,getpshared,init,setclock,setpshared}
    pthread_{create,detach,equal,exit,getaffinity_np,getattr_np,getconcurrency,getcpuclockid,getschedparam}
    pthread_{getspecific,join,key_create,key_delete,kill,mutex_destroy,mutex_getprioceiling,mutex_init,mutex_lock}
    pthread_mutex{_setprioceiling,_timedlock,_trylock,_unlock,attr_destroy,attr_getprotocol,attr_getpshared}
    pthread_mutexattr_{gettype,init,setprotocol,setpshared,settype}
    pthread_{once,rwlock_destroy,rwlock_init,rwlock_rdlock,rwlock_timedrdlock,rwlock_timedwrlock,rwlock_tryrdlock}
    pthread_rwlock{_trywrlock,_unlock,_wrlock,attr_destroy,attr_getpshared,attr_init,attr_setpshared}
    pthread_se{lf,taffinity_np,tcancelstate,tcanceltype,tconcurrency,tschedparam,tschedprio,tspecific}
    pthread_{sigmask,spin_destroy,spin_init,spin_lock,spin_trylock,spin_unlock,testcancel,timedjoin_np,tryjoin_np}
    p{trace,tsname,tsname_r,utc,utc_unlocked,utchar,utchar_unlocked,utenv,utgrent,utpwent,uts,utspent,ututline}
    put{utxline,w,wc,wc_unlocked,wchar,wchar_unlocked} pwrite qsort quotactl
    r{aise,and,and_r,andom,ead,eadahead,eaddir,eaddir_r,eadlink,eadlinkat,eadv,ealloc,ealpath,eboot,ecv,ecvfrom}
    re{cvmsg,gcomp,gerror,gexec,gfree,map_file_pages,move,movexattr,mque,name,nameat,s_init,s_mkquery,s_query}
    re{s_querydomain,s_search,wind,winddir} rindex rmdir
    s{brk,calbln,calblnf,calblnl,calbn,calbnf,calbnl,candir,canf,ched_get_priority_max,ched_get_priority_min}
    sched_{getaffinity,getparam,getscheduler,rr_get_interval,setaffinity,setparam,setscheduler,yield}
    se{ed48,ekdir,lect,m_close,m_destroy,m_getvalue,m_init,m_open,m_post,m_timedwait,m_trywait,m_unlink,m_wait}
    se{mctl,mget,mop,mtimedop,nd,ndfile,ndmsg,ndto,tbuf,tbuffer,tdomainname,tegid,tenv,teuid,tfsgid,tfsuid,tgid}
    set{grent,groups,hostent,hostname,itimer,jmp,linebuf,locale,logmask,mntent,netent,pgid,pgrp,priority,protoent}
    set{pwent,regid,resgid,resuid,reuid,rlimit,servent,sid,sockopt,spent,state,timeofday,uid,usershell,utent}
    s{etutxent,etvbuf,etxattr,hm_open,hm_unlink,hmat,hmctl,hmdt,hmget,hutdown,igaction,igaddset,igaltstack}
    sig{andset,delset,emptyset,fillset,hold,ignore,interrupt,isemptyset,ismember,longjmp,nal,orset,pause,pending}
    sig{procmask,queue,relse,set,suspend,timedwait,wait,waitinfo}
    s{leep,nprintf,ockatmark,ocket,ocketpair,plice,printf,rand,rand48,random,scanf,tatfs,tatvfs,tderr,tdin,tdout}
    st{ime,pcpy,pncpy,rcasecmp,rcasecmp_l,rcasestr,rcat,rchr,rchrnul,rcmp,rcoll,rcoll_l,rcpy,rcspn,rdup,rerror}
    str{error_r,fmon,fmon_l,ftime,ftime_l,len,ncasecmp,ncasecmp_l,ncat,ncmp,ncpy,ndup,nlen,pbrk,ptime,rchr,sep}
    str{signal,spn,str,tod,tod_l,tof,tof_l,toimax,tok,tok_r,tol,told,told_l,toll,toul,toull,toumax,verscmp,xfrm}
    s{trxfrm_l,wab,wapoff,wapon,wprintf,wscanf,ymlink,ymlinkat,ync,yscall,ysconf,ysinfo,yslog,ystem}
    tc{drain,flow,flush,getattr,getpgrp,getsid,sendbreak,setattr,setpgrp}
    t{delete,destroy,ee,elldir,empnam,extdomain,find,ime,imegm,imer_create,imer_delete,imer_getoverrun}
    time{r_gettime,r_settime,s,zone}
    t{mpfile,mpnam,oascii,olower,olower_l,oupper,oupper_l,owctrans,owctrans_l,owlower,owlower_l,owupper,owupper_l}
    t{runcate,search,tyname,tyname_r,walk,zname,zset}
    u{alarm,lckpwdf,limit,mask,mount,mount2,name,ngetc,ngetwc,nlink,nlinkat,nlockpt,nsetenv,nshare,pdwtmp,pdwtmpx}
    u{selocale,sleep,time,times,tmpname,tmpxname}
    v{alloc,asprintf,dprintf,err,errx,ersionsort,fork,fprintf,fscanf,fwprintf,fwscanf,hangup,msplice,printf,scanf}
    vs{nprintf,printf,scanf,wprintf,wscanf,yslog} vwarn{,x} vwprintf vwscanf wait{,3,4,id,pid}
    w{arn,arnx,cpcpy,cpncpy,crtomb,cscasecmp,cscasecmp_l,cscat,cschr,cscmp,cscoll,cscoll_l,cscpy,cscspn,csdup}
    wcs{ftime,ftime_l,len,ncasecmp,ncasecmp_l,ncat,ncmp,ncpy,nlen,nrtombs,pbrk,rchr,rtombs,spn,str,tod,tof,toimax}
    wcsto{k,l,ld,ll,mbs,ul,ull,umax} wc{swcs,swidth,sxfrm,sxfrm_l,tob,tomb,trans,trans_l,type,type_l,width}
    wmem{chr,cmp,cpy,move,set} word{exp,free} w{printf,rite,ritev,scanf}]] },
  { library = "libc.so.6", since = "GLIBC_2.6", musl = true, [[
    __sched_cpucount epoll_pwait futimens sched_getcpu strerror_l sync_file_range utimensat]] },
  { library = "libc.so.6", since = "GLIBC_2.7", [[
    __fread_{chk,unlocked_chk}
    __{mq_open_2,nldbl___isoc99_fscanf,nldbl___isoc99_fwscanf,nldbl___isoc99_scanf,nldbl___isoc99_sscanf}
    __nldbl___isoc99_{swscanf,vfscanf,vfwscanf,vscanf,vsscanf,vswscanf,vwscanf,wscanf} __open{64_2,_2,at64_2,at_2}
    __sched_cpu{alloc,free} mkostemp64]] },
  { library = "libc.so.6", since = "GLIBC_2.7", musl = true, [[
    __isoc99_{fscanf,fwscanf,scanf,sscanf,swscanf,vfscanf,vfwscanf,vscanf,vsscanf,vswscanf,vwscanf,wscanf}
    eventfd{,_read,_write} mkostemp signalfd]] },
  { library = "libc.so.6", since = "GLIBC_2.8", [[
    __{asprintf_chk,dprintf_chk,gnu_mcount_nc,nldbl___asprintf_chk,nldbl___dprintf_chk,nldbl___obstack_printf_chk}
    __nldbl___{obstack_vprintf_chk,vasprintf_chk,vdprintf_chk} __obstack_{printf_chk,vprintf_chk}
    __v{asprintf_chk,dprintf_chk}]] },
  { library = "libc.so.6", since = "GLIBC_2.8", musl = true, "qsort_r timerfd_{create,gettime,settime}" },
  { library = "libc.so.6", since = "GLIBC_2.9", "ns_name_{compress,ntop,pack,pton,skip,unpack}" },
  { library = "libc.so.6", since = "GLIBC_2.9", musl = true, [[
    dup3 epoll_create1 inotify_init1 ns_name_uncompress pipe2]] },
  { library = "libc.so.6", since = "GLIBC_2.10", [[
    __cxa_at_quick_exit endsgent fallocate64 fgetsgent{,_r} getsg{ent,ent_r,nam,nam_r} malloc_info preadv64
    putsgent pwritev64 register_printf_{modifier,specifier,type} setsgent sgetsgent{,_r}]] },
  { library = "libc.so.6", since = "GLIBC_2.10", musl = true, [[
    __posix_getopt accept4 fallocate preadv psiginfo pwritev quick_exit]] },
  { library = "libc.so.6", since = "GLIBC_2.11", "__longjmp_chk mkostemps64 mkstemps64 pthread_sigqueue" },
  { library = "libc.so.6", since = "GLIBC_2.11", musl = true, "execvpe mkostemps mkstemps" },
  { library = "libc.so.6", since = "GLIBC_2.12", "ntp_gettimex" },
  { library = "libc.so.6", since = "GLIBC_2.12", musl = true, [[
    pthread_{getname_np,mutex_consistent,mutexattr_getrobust,mutexattr_setrobust,setname_np} recvmmsg]] },
  { library = "libc.so.6", since = "GLIBC_2.13", "__fentry__ prlimit64" },
  { library = "libc.so.6", since = "GLIBC_2.13", musl = true, "fanotify_{init,mark} prlimit" },
  { library = "libc.so.6", since = "GLIBC_2.14", musl = true, [[
    clock_adjtime name_to_handle_at open_by_handle_at sendmmsg setns syncfs]] },
  { library = "libc.so.6", since = "GLIBC_2.15", "__fdelt_{chk,warn} scandirat{,64}" },
  { library = "libc.so.6", since = "GLIBC_2.15", musl = true, "process_vm_{readv,writev}" },
  { library = "libc.so.6", since = "GLIBC_2.16", "__p{oll_chk,poll_chk}" },
  { library = "libc.so.6", since = "GLIBC_2.16", musl = true, [[
    __getauxval aligned_alloc c16rtomb c32rtomb getauxval mbrtoc{16,32} timespec_get]] },
  { library = "libc.so.6", since = "GLIBC_2.17", "__ppc_get_timebase_freq" },
  { library = "libc.so.6", since = "GLIBC_2.17", musl = true, "secure_getenv" },
  { library = "libc.so.6", since = "GLIBC_2.18", "__cxa_thread_atexit_impl" },
  { library = "libc.so.6", since = "GLIBC_2.18", musl = true, "pthread_{getattr_default_np,setattr_default_np}" },
  { library = "libc.so.6", since = "GLIBC_2.22", "__tls_get_addr_opt" },
  { library = "libc.so.6", since = "GLIBC_2.23", [[
    __parse_hwcap_and_convert_at_platform fts64_{children,close,open,read,set}]] },
  { library = "libc.so.6", since = "GLIBC_2.25", "__explicit_bzero_chk strfrom{d,f,l}" },
  { library = "libc.so.6", since = "GLIBC_2.25", musl = true, "explicit_bzero get{entropy,random}" },
  { library = "libc.so.6", since = "GLIBC_2.26", [[
    __{isnanf128,strtof128_internal,wcstof128_internal} preadv64v2 pwritev64v2 str{fromf128,tof128,tof128_l}
    wcstof128{,_l}]] },
  { library = "libc.so.6", since = "GLIBC_2.26", musl = true, "preadv2 pwritev2 reallocarray" },
  { library = "libc.so.6", since = "GLIBC_2.27", [[
    pkey_{alloc,free,get,mprotect,set} strfromf{32,32x,64,64x} strtof{32,32_l,32x,32x_l,64,64_l,64x,64x_l}
    wcstof{32,32_l,32x,32x_l,64,64_l,64x,64x_l}]] },
  { library = "libc.so.6", since = "GLIBC_2.27", musl = true, [[
    __riscv_flush_icache copy_file_range memfd_create mlock2]] },
  { library = "libc.so.6", since = "GLIBC_2.28", "fcntl64" },
  { library = "libc.so.6", since = "GLIBC_2.28", musl = true, [[
    c{all_once,nd_broadcast,nd_destroy,nd_init,nd_signal,nd_timedwait,nd_wait}
    mtx_{destroy,init,lock,timedlock,trylock,unlock} renameat2 statx
    thrd_{create,current,detach,equal,exit,join,sleep,yield} tss_{create,delete,get,set}]] },
  { library = "libc.so.6", since = "GLIBC_2.29", "getcpu" },
  { library = "libc.so.6", since = "GLIBC_2.29", musl = true, "posix_spawn_file_actions_add{chdir_np,fchdir_np}" },
  { library = "libc.so.6", since = "GLIBC_2.30", [[
    __nldbl_{argp_error,argp_failure,err,error,error_at_line,errx,verr,verrx,vwarn,vwarnx,warn,warnx} getdents64
    pthread_{cond_clockwait,mutex_clocklock,rwlock_clockrdlock,rwlock_clockwrlock} sem_clockwait tgkill twalk_r]] },
  { library = "libc.so.6", since = "GLIBC_2.30", musl = true, "gettid" },
  { library = "libc.so.6", since = "GLIBC_2.31", "pthread_clockjoin_np" },
  { library = "libc.so.6", since = "GLIBC_2.32", [[
    __argp_{errorieee128,failureieee128} __asprintf{_chkieee128,ieee128} __dprintf{_chkieee128,ieee128}
    __err{ieee128,or_at_lineieee128,orieee128,xieee128}
    __f{printf_chkieee128,printfieee128,scanfieee128,wprintf_chkieee128,wprintfieee128,wscanfieee128}
    __isoc99_{fscanfieee128,fwscanfieee128,scanfieee128,sscanfieee128,swscanfieee128,vfscanfieee128}
    __isoc99_{vfwscanfieee128,vscanfieee128,vsscanfieee128,vswscanfieee128,vwscanfieee128,wscanfieee128}
    __{libc_single_threaded,obstack_printf_chkieee128,obstack_printfieee128,obstack_vprintf_chkieee128}
    __{obstack_vprintfieee128,printf_chkieee128,printf_sizeieee128,printfieee128,qecvtieee128,qecvtieee128_r}
    __qfcvtieee128{,_r}
    __{qgcvtieee128,scanfieee128,snprintf_chkieee128,snprintfieee128,sprintf_chkieee128,sprintfieee128}
    __s{scanfieee128,trfmon_lieee128,trfmonieee128,trfromieee128,trtoieee128,trtoieee128_l,wprintf_chkieee128}
    __s{wprintfieee128,wscanfieee128,yslog_chkieee128,yslogieee128} __vasprintf{_chkieee128,ieee128}
    __v{dprintf_chkieee128,dprintfieee128,errieee128,errxieee128,fprintf_chkieee128,fprintfieee128,fscanfieee128}
    __vfwprintf{_chkieee128,ieee128}
    __v{fwscanfieee128,printf_chkieee128,printfieee128,scanfieee128,snprintf_chkieee128,snprintfieee128}
    __vs{printf_chkieee128,printfieee128,scanfieee128,wprintf_chkieee128,wprintfieee128,wscanfieee128}
    __v{syslog_chkieee128,syslogieee128,warnieee128,warnxieee128,wprintf_chkieee128,wprintfieee128,wscanfieee128}
    __w{arnieee128,arnxieee128,cstoieee128,cstoieee128_l,printf_chkieee128,printfieee128,scanfieee128}
    pthread_attr_{getsigmask_np,setsigmask_np} sig{abbrev_np,descr_np} strerror{desc_np,name_np}]] },
  { library = "libc.so.6", since = "GLIBC_2.33", [[
    __x86_get_cpuid_feature_leaf fstat{64,at64} lstat64 mallinfo2 stat64]] },
  { library = "libc.so.6", since = "GLIBC_2.33", musl = true, "fstat{,at} lstat mknod{,at} stat" },
  { library = "libc.so.6", since = "GLIBC_2.34", [[
    __{_adjtimex64,clock_getres64,cnd_timedwait64,fcntl_time64,fstat64_time64,fstatat64_time64}
    __fts64_{children_time64,close_time64,open_time64,read_time64,set_time64}
    __{ftw64_time64,futimens64,futimes64,futimesat64,gai_suspend_time64,getitimer64,getrusage64,getsockopt64}
    __{gettimeofday64,glob64_time64,globfree64_time64,ioctl_time64,lstat64_time64,lutimes64,msgctl64}
    __{mtx_timedlock64,nanosleep64,nftw64_time64,ntp_gettime64,ntp_gettimex64,ppoll64,prctl_time64,pselect64}
    __pthread_{clockjoin_np64,cond_clockwait64,cond_timedwait64,mutex_clocklock64,mutex_timedlock64}
    __pthread_rwlock_{clockrdlock64,clockwrlock64,timedrdlock64,timedwrlock64}
    __{pthread_timedjoin_np64,recvmmsg64,recvmsg64,rtld_version_placeholder,sched_rr_get_interval64,select64}
    __se{m_clockwait64,m_timedwait64,mctl64,mtimedop64,ndmmsg64,ndmsg64,titimer64,tsockopt64,ttimeofday64}
    __{shmctl64,sigtimedwait64,stat64_time64,thrd_sleep64,timegm64,timespec_get64,timespec_getres64,utimensat64}
    __utimes64 close{_range,from} execveat posix_spawn_file_actions_addclosefrom_np
    res_{dnok,hnok,mailok,nmkquery,nquery,nquerydomain,nsearch,nsend,ownok} timespec_getres]] },
  { library = "libc.so.6", since = "GLIBC_2.34", musl = true, [[
    _{Fork,_adjtime64,_aio_suspend_time64,_clock_adjtime64,_clock_gettime64,_clock_nanosleep_time64}
    __{clock_settime64,ctime64,ctime64_r,difftime64,gmtime64,gmtime64_r,localtime64,localtime64_r,mktime64}
    __mq_timed{receive_time64,send_time64} __time{64,r_gettime64,r_settime64,rfd_gettime64,rfd_settime64}
    __{utime64,wait3_time64,wait4_time64} dn_{comp,skipname} res_send]] },
  { library = "libc.so.6", since = "GLIBC_2.35", [[
    __{epoll_pwait2_time64,memcmpeq,rseq_flags,rseq_offset,rseq_size} _dl_find_object epoll_pwait2
    posix_spawn_file_actions_addtcsetpgrp_np]] },
  { library = "libc.so.6", since = "GLIBC_2.36", [[
    arc4random{,_buf,_uniform} c8rtomb fs{config,mount,open,pick} mbrtoc8 mount_setattr move_mount open_tree
    pidfd_{getfd,open,send_signal} process_m{advise,release}]] },
  { library = "libc.so.6", since = "GLIBC_2.37", "__ppoll64_chk" },
  { library = "libc.so.6", since = "GLIBC_2.38", [[
    __isoc23_{fscanf,fscanfieee128,fwscanf,fwscanfieee128,scanf,scanfieee128,sscanf,sscanfieee128,strtoimax}
    __isoc23_strto{l,l_l,ll,ll_l,ul,ul_l,ull,ull_l,umax}
    __isoc23_{swscanf,swscanfieee128,vfscanf,vfscanfieee128,vfwscanf,vfwscanfieee128,vscanf,vscanfieee128,vsscanf}
    __isoc23_{vsscanfieee128,vswscanf,vswscanfieee128,vwscanf,vwscanfieee128,wcstoimax,wcstol,wcstol_l,wcstoll}
    __isoc23_wcsto{ll_l,ul,ul_l,ull,ull_l,umax} __isoc23_wscanf{,ieee128}
    __nldbl___isoc23_{fscanf,fwscanf,scanf,sscanf,swscanf,vfscanf,vfwscanf,vscanf,vsscanf,vswscanf,vwscanf,wscanf}
    __strlc{at_chk,py_chk} __wcslc{at_chk,py_chk} wcslc{at,py}]] },
  { library = "libc.so.6", since = "GLIBC_2.38", musl = true, "strlc{at,py}" },
  { library = "libc.so.6", since = "GLIBC_2.39", [[
    __parse_hwcap_3_4_and_convert_at_platform pidfd_{getpid,spawn,spawnp}
    posix_spawnattr_{getcgroup_np,setcgroup_np}
    stdc_bit_{ceil_uc,ceil_ui,ceil_ul,ceil_ull,ceil_us,floor_uc,floor_ui,floor_ul,floor_ull,floor_us,width_uc}
    stdc_bit_width_u{i,l,ll,s}
    stdc_count_{ones_uc,ones_ui,ones_ul,ones_ull,ones_us,zeros_uc,zeros_ui,zeros_ul,zeros_ull,zeros_us}
    stdc_first_leading_{one_uc,one_ui,one_ul,one_ull,one_us,zero_uc,zero_ui,zero_ul,zero_ull,zero_us}
    stdc_first_trailing_{one_uc,one_ui,one_ul,one_ull,one_us,zero_uc,zero_ui,zero_ul,zero_ull,zero_us}
    stdc_has_single_bit_u{c,i,l,ll,s}
    stdc_leading_{ones_uc,ones_ui,ones_ul,ones_ull,ones_us,zeros_uc,zeros_ui,zeros_ul,zeros_ull,zeros_us}
    stdc_trailing_{ones_uc,ones_ui,ones_ul,ones_ull,ones_us,zeros_uc,zeros_ui,zeros_ul,zeros_ull,zeros_us}]] },
  { library = "libc.so.6", since = "GLIBC_2.40", "__riscv_hwprobe" },
  { library = "libc.so.6", since = "GLIBC_2.41", "sched_{getattr,setattr}" },
  { library = "libc.so.6", since = "GLIBC_2.42", [[
    __inet_{ntop_chk,pton_chk} cf{getibaud,getobaud,setbaud,setibaud,setobaud} pthread_gettid_np
    u{abs,imaxabs,labs,llabs}]] },
  { library = "libc.so.6", since = "GLIBC_2.43", [[
    __memset_explicit_chk free_{aligned_sized,sized} mem{alignment,set_explicit} mseal openat2 umaxabs]] },
  { library = "libm.so.6", [[
    _{LIB_VERSION,_clog10,_clog10f,_clog10l,_expl,_expm1l,_finite,_finitef,_finitel,_nldbl_nexttowardf,_signbit}
    __signbit{f,l} clog10{,f,l} copysign{,f,l} dreml
    f{edisableexcept,eenableexcept,egetexcept,inite,initef,initel,rexp,rexpf,rexpl} gamma{,f,l} j0l j1l jnl
    ldexp{,f,l} m{atherr,odf,odff,odfl} scalb{l,ln,lnf,lnl,n,nf,nl} significandl y0l y1l ynl]] },
  { library = "libm.so.6", musl = true, [[
    __fpclassify{,f,l} acos{,f,h,hf,hl,l} asin{,f,h,hf,hl,l} atan{,2,2f,2l,f,h,hf,hl,l}
    ca{bs,bsf,bsl,cos,cosf,cosh,coshf,coshl,cosl,rg,rgf,rgl,sin,sinf,sinh,sinhf,sinhl,sinl,tan,tanf,tanh,tanhf}
    c{atanhl,atanl,brt,brtf,brtl,cos,cosf,cosh,coshf,coshl,cosl,eil,eilf,eill,exp,expf,expl,imag,imagf,imagl,log}
    c{logf,logl,onj,onjf,onjl,os,osf,osh,oshf,oshl,osl,pow,powf,powl,proj,projf,projl,real,realf,reall,sin,sinf}
    csin{h,hf,hl,l} csqrt{,f,l} ctan{,f,h,hf,hl,l} drem{,f} erf{,c,cf,cl,f,l}
    exp{,10,10f,10l,2,2f,2l,f,l,m1,m1f,m1l} fabs{,f,l} fdim{,f,l}
    fe{clearexcept,getenv,getexceptflag,getround,holdexcept,raiseexcept,setenv,setexceptflag,setround,testexcept}
    f{eupdateenv,loor,loorf,loorl,ma,maf,mal,max,maxf,maxl,min,minf,minl,mod,modf,modl} hypot{,f,l} ilogb{,f,l}
    j{0,0f,1,1f,n,nf} lgamma{,_r,f,f_r,l,l_r} llrint{,f,l} llround{,f,l}
    log{,10,10f,10l,1p,1pf,1pl,2,2f,2l,b,bf,bl,f,l} lrint{,f,l} lround{,f,l}
    n{an,anf,anl,earbyint,earbyintf,earbyintl,extafter,extafterf,extafterl,exttoward,exttowardf,exttowardl}
    pow{,10,10f,10l,f,l} remainder{,f,l} remquo{,f,l} rint{,f,l} round{,f,l}
    s{calb,calbf,igngam,ignificand,ignificandf,in,incos,incosf,incosl,inf,inh,inhf,inhl,inl,qrt,qrtf,qrtl}
    tan{,f,h,hf,hl,l} tgamma{,f,l} trunc{,f,l} y{0,0f,1,1f,n,nf}]] },
  { library = "libm.so.6", since = "GLIBC_2.15", [[
    __acos{_finite,f_finite,h_finite,hf_finite,hl_finite,l_finite}
    __a{sin_finite,sinf_finite,sinl_finite,tan2_finite,tan2f_finite,tan2l_finite,tanh_finite,tanhf_finite}
    __{atanhl_finite,cosh_finite,coshf_finite,coshl_finite,exp10_finite,exp10f_finite,exp10l_finite,exp2_finite}
    __exp{2f_finite,2l_finite,_finite,f_finite,l_finite} __fmod{_finite,f_finite,l_finite}
    __gamma{_r_finite,f_r_finite,l_r_finite} __hypot{_finite,f_finite,l_finite}
    __j{0_finite,0f_finite,0l_finite,1_finite,1f_finite,1l_finite,n_finite,nf_finite,nl_finite}
    __lgamma{_r_finite,f_r_finite,l_r_finite}
    __log{10_finite,10f_finite,10l_finite,2_finite,2f_finite,2l_finite,_finite,f_finite,l_finite}
    __pow{_finite,f_finite,l_finite} __remainder{_finite,f_finite,l_finite} __scalb{_finite,f_finite,l_finite}
    __sinh{_finite,f_finite,l_finite} __sqrt{_finite,f_finite,l_finite}
    __y{0_finite,0f_finite,0l_finite,1_finite,1f_finite,1l_finite,n_finite,nf_finite,nl_finite}]] },
  { library = "libm.so.6", since = "GLIBC_2.17", "__fe_{dfl_env,enabled_env,nomask_env,nonieee_env}" },
  { library = "libm.so.6", since = "GLIBC_2.18", "__issignaling{,f,l}" },
  { library = "libm.so.6", since = "GLIBC_2.23", musl = true, "__signgam" },
  { library = "libm.so.6", since = "GLIBC_2.24", "nextdown{,f,l} nextup{,f,l}" },
  { library = "libm.so.6", since = "GLIBC_2.25", [[
    __{fe_dfl_mode,iscanonicall,iseqsig,iseqsigf,iseqsigl} canonicalize{,f,l}
    f{egetmode,esetexcept,esetmode,etestexceptflag,maxmag,maxmagf,maxmagl,minmag,minmagf,minmagl,romfp,romfpf}
    fromfp{l,x,xf,xl} getpayload{,f,l} llogb{,f,l} roundeven{,f,l} setpayload{,f,l,sig,sigf,sigl}
    totalorder{,f,l,mag,magf,magl} ufromfp{,f,l,x,xf,xl}]] },
  { library = "libm.so.6", since = "GLIBC_2.26", [[
    __a{cosf128_finite,coshf128_finite,sinf128_finite,tan2f128_finite,tanhf128_finite}
    __{coshf128_finite,exp10f128_finite,exp2f128_finite,expf128_finite,finitef128,fmodf128_finite,fpclassifyf128}
    __{gammaf128_r_finite,hypotf128_finite,iseqsigf128,isinff128,issignalingf128,j0f128_finite,j1f128_finite}
    __{jnf128_finite,lgammaf128_r_finite,log10f128_finite,log2f128_finite,logf128_finite,powf128_finite}
    __{remainderf128_finite,signbitf128,sinhf128_finite,sqrtf128_finite,y0f128_finite,y1f128_finite,ynf128_finite}
    a{cosf128,coshf128,sinf128,sinhf128,tan2f128,tanf128,tanhf128}
    ca{bsf128,cosf128,coshf128,nonicalizef128,rgf128,sinf128,sinhf128,tanf128,tanhf128}
    c{brtf128,cosf128,coshf128,eilf128,expf128,imagf128,log10f128,logf128,onjf128,opysignf128,osf128,oshf128}
    c{powf128,projf128,realf128,sinf128,sinhf128,sqrtf128,tanf128,tanhf128}
    e{rfcf128,rff128,xp10f128,xp2f128,xpf128,xpm1f128}
    f{absf128,dimf128,loorf128,maf128,maxf128,maxmagf128,minf128,minmagf128,modf128,rexpf128,romfpf128,romfpxf128}
    getpayloadf128 hypotf128 ilogbf128 j0f128 j1f128 jnf128
    l{dexpf128,gammaf128,gammaf128_r,logbf128,lrintf128,lroundf128,og10f128,og1pf128,og2f128,ogbf128,ogf128}
    lrintf128 lroundf128 modff128 n{anf128,earbyintf128,extafterf128,extdownf128,extupf128} powf128
    r{emainderf128,emquof128,intf128,oundevenf128,oundf128} scalb{lnf128,nf128} setpayload{f128,sigf128}
    sin{cosf128,f128,hf128} sqrtf128 t{anf128,anhf128,gammaf128,otalorderf128,otalordermagf128,runcf128}
    ufromfp{f128,xf128} y0f128 y1f128 ynf128]] },
  { library = "libm.so.6", since = "GLIBC_2.27", [[
    acos{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} asin{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x}
    atan{2f32,2f32x,2f64,2f64x,f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} cabsf{32,32x,64,64x}
    cacos{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} canonicalizef{32,32x,64,64x} cargf{32,32x,64,64x}
    casin{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} catan{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x}
    cbrtf{32,32x,64,64x} ccos{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} ceilf{32,32x,64,64x} cexpf{32,32x,64,64x}
    cimagf{32,32x,64,64x} clog10f{32,32x,64,64x} clogf{32,32x,64,64x} conjf{32,32x,64,64x} copysignf{32,32x,64,64x}
    cos{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} cpowf{32,32x,64,64x} cprojf{32,32x,64,64x} crealf{32,32x,64,64x}
    csin{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} csqrtf{32,32x,64,64x}
    ctan{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} erf{cf32,cf32x,cf64,cf64x,f32,f32x,f64,f64x}
    exp{10f32,10f32x,10f64,10f64x,2f32,2f32x,2f64,2f64x,f32,f32x,f64,f64x,m1f32,m1f32x,m1f64,m1f64x}
    fabsf{32,32x,64,64x} fdimf{32,32x,64,64x} floorf{32,32x,64,64x}
    fma{f32,f32x,f64,f64x,xf32,xf32x,xf64,xf64x,xmagf32,xmagf32x,xmagf64,xmagf64x}
    fmin{f32,f32x,f64,f64x,magf32,magf32x,magf64,magf64x} fmodf{32,32x,64,64x} frexpf{32,32x,64,64x}
    fromfp{f32,f32x,f64,f64x,xf32,xf32x,xf64,xf64x} getpayloadf{32,32x,64,64x} hypotf{32,32x,64,64x}
    ilogbf{32,32x,64,64x} j0f{32,32x,64,64x} j1f{32,32x,64,64x} jnf{32,32x,64,64x} ldexpf{32,32x,64,64x}
    lgammaf{32,32_r,32x,32x_r,64,64_r,64x,64x_r} llogbf{32,32x,64,64x} llrintf{32,32x,64,64x}
    llroundf{32,32x,64,64x}
    log{10f32,10f32x,10f64,10f64x,1pf32,1pf32x,1pf64,1pf64x,2f32,2f32x,2f64,2f64x,bf32,bf32x,bf64,bf64x,f32,f32x}
    logf64{,x} lrintf{32,32x,64,64x} lroundf{32,32x,64,64x} modff{32,32x,64,64x} nanf{32,32x,64,64x}
    nearbyintf{32,32x,64,64x} nextafterf{32,32x,64,64x} nextdownf{32,32x,64,64x} nextupf{32,32x,64,64x}
    powf{32,32x,64,64x} remainderf{32,32x,64,64x} remquof{32,32x,64,64x} rintf{32,32x,64,64x}
    roundevenf{32,32x,64,64x} roundf{32,32x,64,64x} scalb{lnf32,lnf32x,lnf64,lnf64x,nf32,nf32x,nf64,nf64x}
    setpayload{f32,f32x,f64,f64x,sigf32,sigf32x,sigf64,sigf64x} sincosf{32,32x,64,64x}
    sin{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x} sqrtf{32,32x,64,64x} tan{f32,f32x,f64,f64x,hf32,hf32x,hf64,hf64x}
    tgammaf{32,32x,64,64x} totalorder{f32,f32x,f64,f64x,magf32,magf32x,magf64,magf64x} truncf{32,32x,64,64x}
    ufromfp{f32,f32x,f64,f64x,xf32,xf32x,xf64,xf64x} y0f{32,32x,64,64x} y1f{32,32x,64,64x} ynf{32,32x,64,64x}]] },
  { library = "libm.so.6", since = "GLIBC_2.28", [[
    __nldbl_d{addl,divl,mull,subl} d{addl,divl,mull,subl} f32addf{128,32x,64,64x} f32divf{128,32x,64,64x}
    f32mulf{128,32x,64,64x} f32subf{128,32x,64,64x}
    f32x{addf128,addf64,addf64x,divf128,divf64,divf64x,mulf128,mulf64,mulf64x,subf128,subf64,subf64x}
    f64{addf128,addf64x,divf128,divf64x,mulf128,mulf64x,subf128,subf64x,xaddf128,xdivf128,xmulf128,xsubf128}
    f{add,addl,div,divl,mul,mull,sub,subl}]] },
  { library = "libm.so.6", since = "GLIBC_2.32", [[
    __a{coshieee128,cosieee128,sinhieee128,sinieee128,tan2ieee128,tanhieee128,tanieee128}
    __ca{bsieee128,coshieee128,cosieee128,nonicalizeieee128,rgieee128,sinhieee128,sinieee128,tanhieee128}
    __c{atanieee128,brtieee128,coshieee128,cosieee128,eilieee128,expieee128,imagieee128,log10ieee128,logieee128}
    __c{onjieee128,opysignieee128,oshieee128,osieee128,powieee128,projieee128,realieee128,sinhieee128,sinieee128}
    __{csqrtieee128,ctanhieee128,ctanieee128,erfcieee128,erfieee128,exp10ieee128,exp2ieee128,expieee128}
    __{expm1ieee128,f32addieee128,f32divieee128,f32mulieee128,f32subieee128,f64addieee128,f64divieee128}
    __f{64mulieee128,64subieee128,absieee128,dimieee128,loorieee128,maieee128,maxieee128,maxmagieee128,minieee128}
    __f{minmagieee128,modieee128,rexpieee128,romfpieee128,romfpxieee128}
    __{getpayloadieee128,hypotieee128,ilogbieee128,j0ieee128,j1ieee128,jnieee128,ldexpieee128,lgammaieee128}
    __l{gammaieee128_r,logbieee128,lrintieee128,lroundieee128,og10ieee128,og1pieee128,og2ieee128,ogbieee128}
    __{logieee128,lrintieee128,lroundieee128,modfieee128,nanieee128,nearbyintieee128,nextafterieee128}
    __next{downieee128,toward_to_ieee128,towardf_to_ieee128,towardieee128,upieee128}
    __{powieee128,remainderieee128,remquoieee128,rintieee128,roundevenieee128,roundieee128,scalbieee128}
    __s{calblnieee128,calbnieee128,etpayloadieee128,etpayloadsigieee128,ignificandieee128,incosieee128,inhieee128}
    __{sinieee128,sqrtieee128,tanhieee128,tanieee128,tgammaieee128,totalorderieee128,totalordermagieee128}
    __{truncieee128,ufromfpieee128,ufromfpxieee128,y0ieee128,y1ieee128,ynieee128}]] },
  { library = "libm.so.6", since = "GLIBC_2.35", [[
    __f{32fmaieee128,32sqrtieee128,64fmaieee128,64sqrtieee128,maximum_mag_numieee128,maximum_magieee128}
    __fm{aximum_numieee128,aximumieee128,inimum_mag_numieee128,inimum_magieee128,inimum_numieee128,inimumieee128}
    dfmal dsqrtl f32fmaf{128,32x,64,64x} f32sqrtf{128,32x,64,64x} f32xfmaf{128,64,64x} f32xsqrtf{128,64,64x}
    f64{fmaf128,fmaf64x,sqrtf128,sqrtf64x,xfmaf128,xsqrtf128}
    f{fma,fmal,maximum,maximum_mag,maximum_mag_num,maximum_mag_numf,maximum_mag_numf128,maximum_mag_numf32}
    fmaximum_mag{_numf32x,_numf64,_numf64x,_numl,f,f128,f32,f32x,f64,f64x,l}
    fmaximum_num{,f,f128,f32,f32x,f64,f64x,l} fmaximumf{,128,32,32x,64,64x}
    fm{aximuml,inimum,inimum_mag,inimum_mag_num,inimum_mag_numf,inimum_mag_numf128,inimum_mag_numf32}
    fminimum_mag{_numf32x,_numf64,_numf64x,_numl,f,f128,f32,f32x,f64,f64x,l}
    fminimum_num{,f,f128,f32,f32x,f64,f64x,l} fminimumf{,128,32,32x,64,64x} fminimuml fsqrt{,l}]] },
  { library = "libm.so.6", since = "GLIBC_2.40", [[
    __{exp10m1ieee128,exp2m1ieee128,log10p1ieee128,log2p1ieee128,logp1ieee128} exp10m1{,f,f128,f32,f32x,f64,f64x,l}
    exp2m1{,f,f128,f32,f32x,f64,f64x,l} log10p1{,f,f128,f32,f32x,f64,f64x,l} log2p1{,f,f128,f32,f32x,f64,f64x,l}
    logp1{,f,f128,f32,f32x,f64,f64x,l}]] },
  { library = "libm.so.6", since = "GLIBC_2.41", [[
    __{acospiieee128,asinpiieee128,atan2piieee128,atanpiieee128,cospiieee128,sinpiieee128,tanpiieee128}
    acospi{,f,f128,f32,f32x,f64,f64x,l} asinpi{,f,f128,f32,f32x,f64,f64x,l} atan2pi{,f,f128,f32,f32x,f64,f64x,l}
    atanpi{,f,f128,f32,f32x,f64,f64x,l} cospi{,f,f128,f32,f32x,f64,f64x,l} sinpi{,f,f128,f32,f32x,f64,f64x,l}
    tanpi{,f,f128,f32,f32x,f64,f64x,l}]] },
  { library = "libm.so.6", since = "GLIBC_2.42", [[
    __{compoundnieee128,pownieee128,powrieee128,rootnieee128,rsqrtieee128} compoundn{,f,f128,f32,f32x,f64,f64x,l}
    pow{n,nf,nf128,nf32,nf32x,nf64,nf64x,nl,r,rf,rf128,rf32,rf32x,rf64,rf64x,rl} rootn{,f,f128,f32,f32x,f64,f64x,l}
    rsqrt{,f,f128,f32,f32x,f64,f64x,l}]] },
  { library = "libnsl.so.1", [[
    __{free_fdresult,nis_default_access,nis_default_group,nis_default_owner,nis_default_ttl,nis_finddirectory}
    __nis{_hash,bind_connect,bind_create,bind_destroy,bind_next} __yp_check
    nis_{add,add_entry,addmember,checkpoint,clone_directory,clone_object,clone_result,creategroup,destroy_object}
    nis_{destroygroup,dir_cmp,domain_of,domain_of_r,first_entry,free_directory,free_object,free_request,freenames}
    nis_{freeresult,freeservlist,freetags,getnames,getservlist,ismember,leaf_of,leaf_of_r,lerror,list}
    nis_local_{directory,group,host,principal}
    nis_{lookup,mkdir,modify,modify_entry,name_of,name_of_r,next_entry,perror,ping,print_directory,print_entry}
    nis_print_{group,group_entry,link,object,result,rights,table}
    nis_{read_obj,remove,remove_entry,removemember,rmdir,servstate,sperrno,sperror,sperror_r,stats,verifygroup}
    nis_write_obj readColdStartFile writeColdStartFile
    xdr_{cback_data,domainname,keydat,mapname,obj_p,peername,valdat,yp_buf,ypall,ypbind_binding,ypbind_resp}
    xdr_yp{bind_resptype,bind_setdom,delete_args,map_parms,maplist,push_status,pushresp_xfr,req_key,req_nokey}
    xdr_ypre{q_xfr,sp_all,sp_key_val,sp_maplist,sp_master,sp_order,sp_val,sp_xfr} xdr_yp{stat,update_args,xfrstat}
    yp_{all,bind,first,get_default_domain,maplist,master,match,next,order,unbind,update}
    yp{binderr_string,err_string,prot_err}]] },
  { library = "libresolv.so.2", [[
    __{b64_ntop,b64_pton,dn_count_labels,fp_nquery,fp_query,fp_resstat,hostalias,loc_aton,loc_ntoa,p_cdname}
    __p_{cdnname,class,class_syms,fqname,fqnname,option,query,rcode,secstodate,time,type,type_syms}
    __{putlong,putshort,res_close,res_hostalias,res_isourserver,res_nameinquery,res_queriesmatch,sym_ntop}
    __sym_{ntos,ston} _gethtby{addr,name,name2} _get{htent,long,short} _res_opcodes _sethtent
    inet_net{_ntop,_pton,a} res_gethostby{addr,name,name2} res_send_set{qhook,rhook}]] },
  { library = "libresolv.so.2", since = "GLIBC_2.9", [[
    ns_{datetosecs,format_ttl,makecanon,msg_getflag,name_ntol,name_rollback,parse_ttl,samedomain,samename}
    ns_sprintrr{,f} ns_subdomain]] },
  { library = "libresolv.so.2", since = "GLIBC_2.9", musl = true, [[
    ns_{get16,get32,initparse,parserr,put16,put32,skiprr}]] },
  { library = "libgcc_s.so.1", [[
    _Unwind_{Backtrace,Complete,DeleteException,FindEnclosingFunction,Find_FDE,ForcedUnwind,GetCFA,GetDataRelBase}
    _Unwind_Get{GR,IP,IPInfo,LanguageSpecificData,RegionStart,TextRelBase}
    _Unwind_{RaiseException,Resume,Resume_or_Rethrow,SetGR,SetIP,VRS_Get,VRS_Pop,VRS_Set}
    __a{bsvdi2,bsvsi2,bsvti2,dddf3,ddsf3,ddtf3,ddvdi3,ddvsi3,ddvti3,eabi_cdcmpeq,eabi_cdcmple,eabi_cdrcmple}
    __aeabi_{cfcmpeq,cfcmple,cfrcmple,d2f,d2iz,d2lz,d2uiz,d2ulz,dadd,dcmpeq,dcmpge,dcmpgt,dcmple,dcmplt,dcmpun}
    __aeabi_{ddiv,dmul,dneg,drsub,dsub,f2d,f2iz,f2lz,f2uiz,f2ulz,fadd,fcmpeq,fcmpge,fcmpgt,fcmple,fcmplt,fcmpun}
    __aeabi_{fdiv,fmul,fneg,frsub,fsub,i2d,i2f,idiv,idiv0,idivmod,l2d,l2f,lasr,lcmp,ldiv0,ldivmod,llsl,llsr,lmul}
    __aeabi_u{i2d,i2f,idiv,idivmod,l2d,l2f,lcmp,ldivmod,nwind_cpp_pr0,nwind_cpp_pr1,nwind_cpp_pr2,read4,read8}
    __aeabi_uwrite{4,8} __ash{ldi3,lti3,rdi3,rti3} __c{lear_cache,lzdi2,lzsi2,lzti2,mpdi2,mpti2,tzdi2,tzsi2,tzti2}
    __deregister_frame{,_info,_info_bases} __div{dc3,df3,di3,modbitint4,sc3,sf3,si3,tc3,tf3,ti3,xc3}
    __e{nable_execute_stack,qdf2,qsf2,qtf2,xtenddftf2,xtendsfdf2,xtendsftf2}
    __f{fsdi2,fsti2,ixdfbitint,ixdfdi,ixdfsi,ixdfti,ixsfbitint,ixsfdi,ixsfsi,ixsfti,ixtfdi,ixtfsi,ixtfti}
    __fixuns{dfdi,dfsi,dfti,sfdi,sfsi,sfti,tfdi,tfsi,tfti,xfdi,xfsi,xfti}
    __f{ixxfdi,ixxfti,loatbitintdf,loatbitinthf,loatbitintsf,loatdidf,loatdisf,loatditf,loatdixf,loatsidf}
    __float{sisf,sitf,tidf,tisf,titf,tixf,undidf,undisf,unditf,undixf,unsidf,unsisf,unsitf,untidf,untisf,untitf}
    __{floatuntixf,frame_state_for,gcc_personality_v0,gcc_qadd,gcc_qdiv,gcc_qmul,gcc_qsub,gedf2,gesf2,getf2}
    __{gnu_unwind_frame,gtdf2,gtsf2,gttf2,ledf2,lesf2,letf2,lshrdi3,lshrti3,ltdf2,ltsf2,lttf2,moddi3,modsi3}
    __m{odti3,ulbitint3,uldc3,uldf3,uldi3,ulsc3,ulsf3,ultc3,ultf3,ulti3,ulvdi3,ulvsi3,ulvti3,ulxc3}
    __ne{df2,gdf2,gdi2,gsf2,gtf2,gti2,gvdi2,gvsi2,gvti2,sf2,tf2} __parity{di2,si2,ti2} __popcount{di2,si2,ti2}
    __powi{df2,sf2,tf2,xf2} __register_frame{,_info,_info_bases,_info_table,_info_table_bases,_table}
    __sub{df3,sf3,tf3,vdi3,vsi3,vti3}
    __{trampoline_setup,truncdfsf2,trunctfdf2,trunctfsf2,ucmpdi2,ucmpti2,udivdi3,udivmoddi4,udivmodti4,udivsi3}
    __u{divti3,moddi3,modsi3,modti3,norddf2,nordsf2} _xlq{add,div,mul,sub}]] },
  { library = "libgcc_s.so.1", since = "GCC_4.3.0", [[
    __{bswapdi2,bswapsi2,emutls_get_address,emutls_register_common,extendxftf2,ffssi2,gnu_addda3,gnu_adddq3}
    __gnu_add{ha3,hq3,qq3,sa3,sq3,uda3,udq3,uha3,uhq3,uqq3,usa3,usq3}
    __gnu_ash{lda3,ldq3,lha3,lhq3,lqq3,lsa3,lsq3,luda3,ludq3,luha3,luhq3,luqq3,lusa3,lusq3,rda3,rdq3,rha3,rhq3}
    __gnu_{ashrqq3,ashrsa3,ashrsq3,cmpda2,cmpdq2,cmpha2,cmphq2,cmpqq2,cmpsa2,cmpsq2,cmpuda2,cmpudq2,cmpuha2}
    __gnu_{cmpuhq2,cmpuqq2,cmpusa2,cmpusq2,divda3,divdq3,divha3,divhq3,divqq3,divsa3,divsq3,fractdadf,fractdadi}
    __gnu_fractd{adq,aha2,ahi,ahq,aqi,aqq,asa2,asf,asi,asq,auda,audq,auha,auhq,auqq,ausa,ausq,fda,fdq,fha,fhq,fqq}
    __gnu_fractd{fsa,fsq,fuda,fudq,fuha,fuhq,fuqq,fusa,fusq,ida,idq,iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq}
    __gnu_fractd{iusa,iusq,qda,qdf,qdi,qha,qhi,qhq2,qqi,qqq2,qsa,qsf,qsi,qsq2,quda,qudq,quha,quhq,quqq,qusa,qusq}
    __gnu_fracth{ada2,adf,adi,adq,ahi,ahq,aqi,aqq,asa2,asf,asi,asq,auda,audq,auha,auhq,auqq,ausa,ausq,ida,idq,iha}
    __gnu_fracth{ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qda,qdf,qdi,qdq2,qha,qhi,qqi,qqq2,qsa,qsf,qsi}
    __gnu_fract{hqsq2,hquda,hqudq,hquha,hquhq,hquqq,hqusa,hqusq,qida,qidq,qiha,qihq,qiqq,qisa,qisq,qiuda,qiudq}
    __gnu_fractq{iuha,iuhq,iuqq,iusa,iusq,qda,qdf,qdi,qdq2,qha,qhi,qhq2,qqi,qsa,qsf,qsi,qsq2,quda,qudq,quha,quhq}
    __gnu_fract{qquqq,qqusa,qqusq,sada2,sadf,sadi,sadq,saha2,sahi,sahq,saqi,saqq,sasf,sasi,sasq,sauda,saudq,sauha}
    __gnu_fracts{auhq,auqq,ausa,ausq,fda,fdq,fha,fhq,fqq,fsa,fsq,fuda,fudq,fuha,fuhq,fuqq,fusa,fusq,ida,idq,iha}
    __gnu_fracts{ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qda,qdf,qdi,qdq2,qha,qhi,qhq2,qqi,qqq2,qsa}
    __gnu_fract{sqsf,sqsi,squda,squdq,squha,squhq,squqq,squsa,squsq,udada,udadf,udadi,udadq,udaha,udahi,udahq}
    __gnu_fractud{aqi,aqq,asa,asf,asi,asq,audq,auha2,auhq,auqq,ausa2,ausq,qda,qdf,qdi,qdq,qha,qhi,qhq,qqi,qqq,qsa}
    __gnu_fractu{dqsf,dqsi,dqsq,dquda,dquha,dquhq2,dquqq2,dqusa,dqusq2,hada,hadf,hadi,hadq,haha,hahi,hahq,haqi}
    __gnu_fractuh{aqq,asa,asf,asi,asq,auda2,audq,auhq,auqq,ausa2,ausq,qda,qdf,qdi,qdq,qha,qhi,qhq,qqi,qqq,qsa,qsf}
    __gnu_fractu{hqsi,hqsq,hquda,hqudq2,hquha,hquqq2,hqusa,hqusq2,nsdadi,nsdahi,nsdaqi,nsdasi,nsdida,nsdidq}
    __gnu_fractunsd{iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qdi,qhi,qqi,qsi}
    __gnu_fractunsh{adi,ahi,aqi,asi,ida,idq,iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qdi,qhi,qqi}
    __gnu_fractuns{hqsi,qida,qidq,qiha,qihq,qiqq,qisa,qisq,qiuda,qiudq,qiuha,qiuhq,qiuqq,qiusa,qiusq,qqdi,qqhi}
    __gnu_fractuns{qqqi,qqsi,sadi,sahi,saqi,sasi,sida,sidq,siha,sihq,siqq,sisa,sisq,siuda,siudq,siuha,siuhq,siuqq}
    __gnu_fractuns{siusa,siusq,sqdi,sqhi,sqqi,sqsi,udadi,udahi,udaqi,udasi,udqdi,udqhi,udqqi,udqsi,uhadi,uhahi}
    __gnu_fractunsu{haqi,hasi,hqdi,hqhi,hqqi,hqsi,qqdi,qqhi,qqqi,qqsi,sadi,sahi,saqi,sasi,sqdi,sqhi,sqqi,sqsi}
    __gnu_fractuqq{da,df,di,dq,ha,hi,hq,qi,qq,sa,sf,si,sq,uda,udq2,uha,uhq2,usa,usq2}
    __gnu_fractus{ada,adf,adi,adq,aha,ahi,ahq,aqi,aqq,asa,asf,asi,asq,auda2,audq,auha2,auhq,auqq,ausq,qda,qdf,qdi}
    __gnu_fractusq{dq,ha,hi,hq,qi,qq,sa,sf,si,sq,uda,udq2,uha,uhq2,uqq2,usa}
    __gnu_lshru{da3,dq3,ha3,hq3,qq3,sa3,sq3}
    __gnu_mul{da3,dq3,ha3,hq3,qq3,sa3,sq3,uda3,udq3,uha3,uhq3,uqq3,usa3,usq3}
    __gnu_neg{da2,dq2,ha2,hq2,qq2,sa2,sq2,uda2,udq2,uha2,uhq2,uqq2,usa2,usq2}
    __gnu_satfractd{adq,aha2,ahq,aqq,asa2,asq,auda,audq,auha,auhq,auqq,ausa,ausq,fda,fdq,fha,fhq,fqq,fsa,fsq,fuda}
    __gnu_satfractd{fudq,fuha,fuhq,fuqq,fusa,fusq,ida,idq,iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq}
    __gnu_satfractdq{da,ha,hq2,qq2,sa,sq2,uda,udq,uha,uhq,uqq,usa,usq}
    __gnu_satfracth{ada2,adq,ahq,aqq,asa2,asq,auda,audq,auha,auhq,auqq,ausa,ausq,ida,idq,iha,ihq,iqq,isa,isq,iuda}
    __gnu_satfracth{iudq,iuha,iuhq,iuqq,iusa,iusq,qda,qdq2,qha,qqq2,qsa,qsq2,quda,qudq,quha,quhq,quqq,qusa,qusq}
    __gnu_satfractq{ida,idq,iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qda,qdq2,qha,qhq2,qsa,qsq2}
    __gnu_satfract{qquda,qqudq,qquha,qquhq,qquqq,qqusa,qqusq,sada2,sadq,saha2,sahq,saqq,sasq,sauda,saudq,sauha}
    __gnu_satfracts{auhq,auqq,ausa,ausq,fda,fdq,fha,fhq,fqq,fsa,fsq,fuda,fudq,fuha,fuhq,fuqq,fusa,fusq,ida,idq}
    __gnu_satfracts{iha,ihq,iqq,isa,isq,iuda,iudq,iuha,iuhq,iuqq,iusa,iusq,qda,qdq2,qha,qhq2,qqq2,qsa,quda,qudq}
    __gnu_satfract{squha,squhq,squqq,squsa,squsq,udada,udadq,udaha,udahq,udaqq,udasa,udasq,udaudq,udauha2,udauhq}
    __gnu_satfractud{auqq,ausa2,ausq,qda,qdq,qha,qhq,qqq,qsa,qsq,quda,quha,quhq2,quqq2,qusa,qusq2}
    __gnu_satfractuh{ada,adq,aha,ahq,aqq,asa,asq,auda2,audq,auhq,auqq,ausa2,ausq,qda,qdq,qha,qhq,qqq,qsa,qsq,quda}
    __gnu_satfractu{hqudq2,hquha,hquqq2,hqusa,hqusq2,nsdida,nsdidq,nsdiha,nsdihq,nsdiqq,nsdisa,nsdisq,nsdiuda}
    __gnu_satfractuns{diudq,diuha,diuhq,diuqq,diusa,diusq,hida,hidq,hiha,hihq,hiqq,hisa,hisq,hiuda,hiudq,hiuha}
    __gnu_satfractuns{hiuhq,hiuqq,hiusa,hiusq,qida,qidq,qiha,qihq,qiqq,qisa,qisq,qiuda,qiudq,qiuha,qiuhq,qiuqq}
    __gnu_satfractuns{qiusa,qiusq,sida,sidq,siha,sihq,siqq,sisa,sisq,siuda,siudq,siuha,siuhq,siuqq,siusa,siusq}
    __gnu_satfractu{qqda,qqdq,qqha,qqhq,qqqq,qqsa,qqsq,qquda,qqudq2,qquha,qquhq2,qqusa,qqusq2,sada,sadq,saha,sahq}
    __gnu_satfractus{aqq,asa,asq,auda2,audq,auha2,auhq,auqq,ausq,qda,qdq,qha,qhq,qqq,qsa,qsq,quda,qudq2,quha}
    __gnu_satfractusqu{hq2,qq2,sa}
    __gnu_ssa{ddda3,dddq3,ddha3,ddhq3,ddqq3,ddsa3,ddsq3,shlda3,shldq3,shlha3,shlhq3,shlqq3,shlsa3,shlsq3}
    __gnu_ss{divda3,divdq3,divha3,divhq3,divqq3,divsa3,divsq3,mulda3,muldq3,mulha3,mulhq3,mulqq3,mulsa3,mulsq3}
    __gnu_ss{negda2,negdq2,negha2,neghq2,negqq2,negsa2,negsq2,subda3,subdq3,subha3,subhq3,subqq3,subsa3,subsq3}
    __gnu_sub{da3,dq3,ha3,hq3,qq3,sa3,sq3,uda3,udq3,uha3,uhq3,uqq3,usa3,usq3}
    __gnu_udivu{da3,dq3,ha3,hq3,qq3,sa3,sq3}
    __gnu_usa{dduda3,ddudq3,dduha3,dduhq3,dduqq3,ddusa3,ddusq3,shluda3,shludq3,shluha3,shluhq3,shluqq3,shlusa3}
    __gnu_us{ashlusq3,divuda3,divudq3,divuha3,divuhq3,divuqq3,divusa3,divusq3,muluda3,muludq3,muluha3,muluhq3}
    __gnu_us{muluqq3,mulusa3,mulusq3,neguda2,negudq2,neguha2,neguhq2,neguqq2,negusa2,negusq2,subuda3,subudq3}
    __gnu_ussubu{ha3,hq3,qq3,sa3,sq3} __trunctfxf2 __unordtf2]] },
  { library = "libgcc_s.so.1", since = "GCC_4.4.0", [[
    __{copysigntf3,fabstf2,sync_add_and_fetch_1,sync_add_and_fetch_2,sync_and_and_fetch_1,sync_and_and_fetch_2}
    __sync_bool_compare_and_swap_{1,2}
    __sync_fetch_and_{add_1,add_2,and_1,and_2,nand_1,nand_2,or_1,or_2,sub_1,sub_2,xor_1,xor_2}
    __sync_nand_and_fetch_{1,2} __sync_or_and_fetch_{1,2} __sync_sub_and_fetch_{1,2}
    __sync_val_compare_and_swap_{1,2} __sync_xor_and_fetch_{1,2}]] },
  { library = "libgcc_s.so.1", since = "GCC_4.7.0", "__clrsb{di2,si2,ti2}" },
  { library = "libgcc_s.so.1", since = "GCC_4.8.0", "__cpu_{indicator_init,model}" },
  { library = "libgcc_s.so.1", since = "GCC_7.0.0", "__divmod{di4,ti4}" },
  { library = "libgcc_s.so.1", since = "GCC_11.0", [[
    __{divhc3,extendhftf2,fixhfti,fixunshfti,floattihf,floatuntihf,mulhc3,trunctfhf2}]] },
  { library = "libgcc_s.so.1", since = "GCC_12.0.0", [[
    __{eqhf2,extendhfdf2,extendhfsf2,extendhfxf2,nehf2,truncdfhf2,truncsfhf2,truncxfhf2}]] },
  { library = "libgcc_s.so.1", since = "GCC_13.0.0", [[
    __{extendbfsf2,floatdibf,floattibf,floatundibf,floatuntibf,truncdfbf2,trunchfbf2,truncsfbf2,trunctfbf2}
    __truncxfbf2]] },
  { library = "libgcc_s.so.1", since = "GCC_14.0", "__arm_{sme_state,tpidr2_restore,tpidr2_save,za_disable}" },
  { library = "libgcc_s.so.1", since = "GCC_14.0.0", [[
    __f{ixtfbitint,ixxfbitint,loatbitintbf,loatbitinttf,loatbitintxf} __gcc_nested_func_ptr_{created,deleted}
    __{hardcfr_check,strub_enter,strub_leave,strub_update}]] },
  { library = "libgcc_s.so.1", since = "GCC_16.0", "__arm_get_current_vg" },
  { library = "libz.so.1", [[
    adler32{,_combine,_combine64,_z} compress{,2,2_z,Bound,Bound_z,_z}
    crc32{,_combine,_combine64,_combine_gen,_combine_gen64,_combine_op,_z}
    deflate{,Bound,Bound_z,Copy,End,GetDictionary,Init2_,Init_,Params,Pending,Prime,Reset,ResetKeep,SetDictionary}
    deflate{SetHeader,Tune,Used}
    g{et_crc_table,zbuffer,zclearerr,zclose,zclose_r,zclose_w,zdirect,zdopen,zeof,zerror,zflush,zfread,zfwrite}
    gz{getc,getc_,gets,offset,offset64,open,open64,printf,putc,puts,read,rewind,seek,seek64,setparams,tell,tell64}
    gz{ungetc,vprintf,write}
    inflate{,Back,BackEnd,BackInit_,CodesUsed,Copy,End,GetDictionary,GetHeader,Init2_,Init_,Mark,Prime,Reset}
    inflate{Reset2,ResetKeep,SetDictionary,Sync,SyncPoint,Undermine,Validate} uncompress{,2,2_z,_z} zError
    zlib{CompileFlags,Version}]] },
  { library = "libstdc++.so.6", [[
    _ZGVNSt1{0moneypunct*,1__timepunct*,7__gnu_cxx_ieee1287num_get*,7__gnu_cxx_ieee1287num_put*}
    _ZGVNSt17__gnu_cxx_ldbl128{7num_get*,7num_put*,9money_get*,9money_put*}
    _ZGVNSt{7collate*,7num_get*,7num_put*,8messages*,8numpunct*,8time_get*,8time_put*,9money_get*,9money_put*}
    _ZN10__cxxabiv11{6__enum_type_info*,7__array_type_info*,7__class_type_info*,7__pbase_type_info*}
    _ZN10__cxxabiv1{19__pointer_type_info*,20__function_type_info*,20__si_class_type_info*}
    _ZN10__cxxabiv12{1__vmi_class_type_info*,3__fundamental_type_info*,9__pointer_to_member_type_info*}
    _ZN1{0__gnu_norm15_List_node_base*,1__gnu_debug19_Safe_iterator_base*,1__gnu_debug19_Safe_sequence_base*}
    _ZN9__gnu_cxx1{2__atomic_add*,7__pool_alloc_base*,8__exchange_and_add*,8stdio_sync_filebuf*}
    _ZN9__gnu_cxx{27__verbose_terminate_handler*,6__pool*,9free_list*}
    _ZNK10__cxxabiv1{17__class_type_info*,17__pbase_type_info*,19__pointer_type_info*,20__function_type_info*}
    _ZNK10__cxxabiv12{0__si_class_type_info*,1__vmi_class_type_info*,9__pointer_to_member_type_info*}
    _ZNK11__gnu_debug1{6_Error_formatter*,9_Safe_iterator_base*}
    _ZNKS{b*,i*,o*,s*,t10istrstream*,t10moneypunct*,t10ostrstream*,t11__timepunct*,t11logic_error*}
    _ZNKSt1{2__basic_file*,2strstreambuf*,3basic_filebuf*,3basic_fstream*,3basic_istream*,3basic_ostream*}
    _ZNKSt1{3runtime_error*,4basic_ifstream*,4basic_ofstream*,5basic_streambuf*,5basic_stringbuf*}
    _ZNKSt17__gnu_cxx_{ieee1287num_get*,ieee1287num_put*,ldbl1287num_get*,ldbl1287num_put*,ldbl1289money_get*}
    _ZNKSt1{7__gnu_cxx_ldbl1289money_put*,8basic_stringstream*,9__gnu_cxx11_ieee1289money_get*}
    _ZNKSt{19__gnu_cxx11_ieee1289money_put*,19basic_istringstream*,19basic_ostringstream*,3tr1*,4hash*,5ctype*}
    _ZNKSt{6locale*,7codecvt*,7collate*,7num_get*,7num_put*,8ios_base*,8messages*,8numpunct*,8time_get*}
    _ZNKSt{8time_put*,8valarray*,9basic_ios*,9exception*,9money_get*,9money_put*,9strstream*,9type_info*}
    _ZNS{a*,b*,d*,i*,o*,s*,t10__num_base*,t10bad_typeid*,t10ctype_base*,t10istrstream*,t10money_base*}
    _ZNSt1{0moneypunct*,0ostrstream*,1__timepunct*,1char_traits*,1logic_error*,1range_error*,2__basic_file*}
    _ZNSt12{ctype_byname*,domain_error*,length_error*,out_of_range*,strstreambuf*}
    _ZNSt13ba{d_exception*,sic_filebuf*,sic_fstream*,sic_istream*,sic_ostream*}
    _ZNSt1{3runtime_error*,4basic_ifstream*,4basic_iostream*,4basic_ofstream*,4codecvt_byname*,4collate_byname*}
    _ZNSt1{4numeric_limits*,4overflow_error*,5_List_node_base*,5basic_streambuf*,5basic_stringbuf*}
    _ZNSt15{messages_byname*,numpunct_byname*,time_get_byname*,time_put_byname*,underflow_error*}
    _ZNSt1{6__numpunct_cache*,6invalid_argument*,7__gnu_cxx_ieee12816__convert_from_v*}
    _ZNSt17__gnu_cxx_{ieee1287num_get*,ieee1287num_put*,ldbl1287num_get*,ldbl1287num_put*,ldbl1289money_get*}
    _ZNSt1{7__gnu_cxx_ldbl1289money_put*,7__timepunct_cache*,7moneypunct_byname*,8__moneypunct_cache*}
    _ZNSt1{8basic_stringstream*,9__gnu_cxx11_ieee1289money_get*,9__gnu_cxx11_ieee1289money_put*}
    _ZNSt{19basic_istringstream*,19basic_ostringstream*,19istreambuf_iterator*,21__numeric_limits_base*,5ctype*}
    _ZNSt{6gslice*,6locale*,7codecvt*,7collate*,7num_get*,7num_put*,8bad_cast*,8ios_base*,8messages*,8numpunct*}
    _ZNSt{8time_get*,8time_put*,8valarray*,9bad_alloc*,9basic_ios*,9exception*,9money_get*,9money_put*}
    _Z{NSt9strstream*,NSt9type_info*,St10from_chars*,St10unexpected*,St13set_terminate*,St14__convert_to_v*}
    _ZSt1{4set_unexpected*,5__try_use_facet*,5set_new_handler*,6__throw_bad_cast*,7__copy_streambufs*}
    _ZSt1{7__throw_bad_alloc*,8_Rb_tree_decrement*,8_Rb_tree_increment*,8__throw_bad_typeid*,8uncaught_exception*}
    _ZSt19__throw_{ios_failure*,logic_error*,range_error*}
    _ZSt20_{Rb_tree_black_count*,Rb_tree_rotate_left*,_throw_domain_error*,_throw_length_error*}
    _ZSt2{0__throw_out_of_range*,1_Rb_tree_rotate_right*,1__throw_bad_exception*,1__throw_runtime_error*}
    _ZSt2{2__throw_overflow_error*,3__throw_underflow_error*,4__throw_invalid_argument*}
    _ZSt{28_Rb_tree_rebalance_for_erase*,29_Rb_tree_insert_and_rebalance*,2ws*,3cin*,4cerr*,4clog*,4cout*,4endl*}
    _ZSt{4ends*,4wcin*,5flush*,5wcerr*,5wclog*,5wcout*,7getline*,7nothrow*,8to_chars*,9has_facet*,9terminate*}
    _ZSt{9use_facet*,ls*,pl*,rs*}
    _ZTIN10__cxxabiv11{6__enum_type_info*,7__array_type_info*,7__class_type_info*,7__pbase_type_info*}
    _ZTIN10__cxxabiv1{19__pointer_type_info*,20__function_type_info*,20__si_class_type_info*}
    _ZTIN10__cxxabiv12{1__vmi_class_type_info*,3__fundamental_type_info*,9__pointer_to_member_type_info*}
    _ZTIN9__gnu_cxx1{3stdio_filebuf*,8stdio_sync_filebuf*}
    _ZTINSt17__gnu_cxx_{ieee1287num_get*,ieee1287num_put*,ldbl1287num_get*,ldbl1287num_put*,ldbl1289money_get*}
    _ZTINSt1{7__gnu_cxx_ldbl1289money_put*,9__gnu_cxx11_ieee1289money_get*,9__gnu_cxx11_ieee1289money_put*}
    _ZTI{NSt6locale*,NSt8ios_base*,PK*,Pa*,Pb*,Pc*,Pd*,Pe*,Pf*,Pg*,Ph*,Pi*,Pj*,Pl*,Pm*,Ps*,Pt*,Pu*,Pv*,Pw*,Px*}
    _ZTI{Py*,Sd*,Si*,So*,St10bad_typeid*,St10ctype_base*,St10istrstream*,St10money_base*,St10moneypunct*}
    _ZTISt1{0ostrstream*,1__timepunct*,1logic_error*,1range_error*,2codecvt_base*,2ctype_byname*,2domain_error*}
    _ZTISt1{2length_error*,2out_of_range*,2strstreambuf*,3bad_exception*,3basic_filebuf*,3basic_fstream*}
    _ZTISt1{3basic_istream*,3basic_ostream*,3messages_base*,3runtime_error*,4basic_ifstream*,4basic_iostream*}
    _ZTISt1{4basic_ofstream*,4codecvt_byname*,4collate_byname*,4overflow_error*,5basic_streambuf*}
    _ZTISt15{basic_stringbuf*,messages_byname*,numpunct_byname*,time_get_byname*,time_put_byname*}
    _ZTISt1{5underflow_error*,6invalid_argument*,7moneypunct_byname*,8basic_stringstream*,9basic_istringstream*}
    _ZTISt{19basic_ostringstream*,21__ctype_abstract_base*,23__codecvt_abstract_base*,5ctype*,7codecvt*,7collate*}
    _ZTISt{7num_get*,7num_put*,8bad_cast*,8ios_base*,8messages*,8numpunct*,8time_get*,8time_put*,9bad_alloc*}
    _ZTISt9{basic_ios*,exception*,money_get*,money_put*,strstream*,time_base*,type_info*}
    _ZTI{a*,b*,c*,d*,e*,f*,g*,h*,i*,j*,l*,m*,s*,t*,u9*,v*,w*,x*,y*}
    _ZTSN10__cxxabiv11{6__enum_type_info*,7__array_type_info*,7__class_type_info*,7__pbase_type_info*}
    _ZTSN10__cxxabiv1{19__pointer_type_info*,20__function_type_info*,20__si_class_type_info*}
    _ZTSN10__cxxabiv12{1__vmi_class_type_info*,3__fundamental_type_info*,9__pointer_to_member_type_info*}
    _ZTSN9__gnu_cxx1{3stdio_filebuf*,8stdio_sync_filebuf*}
    _ZTSNSt17__gnu_cxx_{ieee1287num_get*,ieee1287num_put*,ldbl1287num_get*,ldbl1287num_put*,ldbl1289money_get*}
    _ZTS{NSt17__gnu_cxx_ldbl1289money_put*,NSt6locale*,NSt8ios_base*,PK*,Pa*,Pb*,Pc*,Pd*,Pe*,Pf*,Pg*,Ph*,Pi*,Pj*}
    _ZTS{Pl*,Pm*,Ps*,Pt*,Pu*,Pv*,Pw*,Px*,Py*,Sd*,Si*,So*,St10bad_typeid*,St10ctype_base*,St10istrstream*}
    _ZTSSt1{0money_base*,0moneypunct*,0ostrstream*,1__timepunct*,1logic_error*,1range_error*,2codecvt_base*}
    _ZTSSt1{2ctype_byname*,2domain_error*,2length_error*,2out_of_range*,2strstreambuf*,3bad_exception*}
    _ZTSSt13basic_{filebuf*,fstream*,istream*,ostream*}
    _ZTSSt1{3messages_base*,3runtime_error*,4basic_ifstream*,4basic_iostream*,4basic_ofstream*,4codecvt_byname*}
    _ZTSSt1{4collate_byname*,4overflow_error*,5basic_streambuf*,5basic_stringbuf*,5messages_byname*}
    _ZTSSt1{5numpunct_byname*,5time_get_byname*,5time_put_byname*,5underflow_error*,6invalid_argument*}
    _ZTSSt1{7moneypunct_byname*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZTSSt{21__ctype_abstract_base*,23__codecvt_abstract_base*,5ctype*,7codecvt*,7collate*,7num_get*,7num_put*}
    _ZTSSt{8bad_cast*,8ios_base*,8messages*,8numpunct*,8time_get*,8time_put*,9bad_alloc*,9basic_ios*,9exception*}
    _ZTS{St9money_get*,St9money_put*,St9strstream*,St9time_base*,St9type_info*,a*,b*,c*,d*,e*,f*,g*,h*,i*,j*,l*}
    _ZT{Sm*,Ss*,St*,Su9*,Sv*,Sw*,Sx*,Sy*,TSd*,TSi*,TSo*,TSt10istrstream*,TSt10ostrstream*,TSt13basic_fstream*}
    _ZTTSt1{3basic_istream*,3basic_ostream*,4basic_ifstream*,4basic_iostream*,4basic_ofstream*}
    _ZTTSt{18basic_stringstream*,19basic_istringstream*,19basic_ostringstream*,9strstream*}
    _ZTVN10__cxxabiv11{6__enum_type_info*,7__array_type_info*,7__class_type_info*,7__pbase_type_info*}
    _ZTVN10__cxxabiv1{19__pointer_type_info*,20__function_type_info*,20__si_class_type_info*}
    _ZTVN10__cxxabiv12{1__vmi_class_type_info*,3__fundamental_type_info*,9__pointer_to_member_type_info*}
    _ZTVN{9__gnu_cxx18stdio_sync_filebuf*,St17__gnu_cxx_ieee1287num_get*,St17__gnu_cxx_ieee1287num_put*}
    _ZTVNSt17__gnu_cxx_ldbl128{7num_get*,7num_put*,9money_get*,9money_put*}
    _ZTVNSt19__gnu_cxx11_ieee1289money_{get*,put*}
    _ZTV{NSt6locale*,NSt8ios_base*,Sd*,Si*,So*,St10bad_typeid*,St10istrstream*,St10moneypunct*,St10ostrstream*}
    _ZTVSt1{1__timepunct*,1logic_error*,1range_error*,2ctype_byname*,2domain_error*,2length_error*,2out_of_range*}
    _ZTVSt1{2strstreambuf*,3bad_exception*,3basic_filebuf*,3basic_fstream*,3basic_istream*,3basic_ostream*}
    _ZTVSt1{3runtime_error*,4basic_ifstream*,4basic_iostream*,4basic_ofstream*,4codecvt_byname*,4collate_byname*}
    _ZTVSt1{4overflow_error*,5basic_streambuf*,5basic_stringbuf*,5messages_byname*,5numpunct_byname*}
    _ZTVSt1{5time_get_byname*,5time_put_byname*,5underflow_error*,6invalid_argument*,7moneypunct_byname*}
    _ZTVSt{18basic_stringstream*,19basic_istringstream*,19basic_ostringstream*,21__ctype_abstract_base*}
    _ZTVSt{23__codecvt_abstract_base*,5ctype*,7codecvt*,7collate*,7num_get*,7num_put*,8bad_cast*,8ios_base*}
    _ZTVSt{8messages*,8numpunct*,8time_get*,8time_put*,9bad_alloc*,9basic_ios*,9exception*,9money_get*}
    _ZTVSt9{money_put*,strstream*,type_info*}
    _ZThn16_NS{d*,t13basic_fstream*,t14basic_iostream*,t18basic_stringstream*,t9strstream*}
    _ZThn8_NS{d*,t13basic_fstream*,t14basic_iostream*,t18basic_stringstream*,t9strstream*}
    _ZTv0_n12_NS{d*,i*,o*,t10istrstream*,t10ostrstream*,t13basic_fstream*,t13basic_istream*,t13basic_ostream*}
    _ZTv0_n12_NSt1{4basic_ifstream*,4basic_iostream*,4basic_ofstream*,8basic_stringstream*,9basic_istringstream*}
    _ZTv0_n{12_NSt19basic_ostringstream*,12_NSt9strstream*,24_NSd*,24_NSi*,24_NSo*,24_NSt10istrstream*}
    _ZTv0_n24_NSt1{0ostrstream*,3basic_fstream*,3basic_istream*,3basic_ostream*,4basic_ifstream*,4basic_iostream*}
    _ZTv0_n24_NSt1{4basic_ofstream*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _Z{Tv0_n24_NSt9strstream*,da*,dl*,na*,nw*}
    __aeabi_{atexit,vec_cctor_nocookie_nodtor,vec_ctor_cookie_nodtor,vec_ctor_nocookie_nodtor,vec_delete}
    __aeabi_vec_{delete3,delete3_nodtor,dtor,dtor_cookie,new_cookie,new_cookie_noctor,new_cookie_nodtor}
    __{aeabi_vec_new_nocookie,cxa_allocate_exception,cxa_bad_cast,cxa_bad_typeid,cxa_begin_catch}
    __cxa_{begin_cleanup,call_unexpected,current_exception_type,demangle,end_catch,end_cleanup,free_exception}
    __cxa_g{et_exception_ptr,et_globals,et_globals_fast,uard_abort,uard_acquire,uard_release}
    __cxa_{pure_virtual,rethrow,throw,tm_cleanup,type_match,vec_cctor,vec_cleanup,vec_ctor,vec_delete,vec_delete2}
    __cxa_vec_{delete3,dtor,new,new2,new3} __dynamic_cast __gxx_personality_v0 a{cosl,sinl,tan2l,tanl} ceill
    cos{hl,l} expl floorl fmodl frexpl hypotl ldexpl log{10l,l} modfl powl sin{hl,l} sqrtl tan{hl,l}]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.2", [[
    _ZTIN10__cxxabiv11{5__forced_unwind*,9__foreign_exception*}]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.3", [[
    _Z{NKSt15__exception_ptr*,NSt15__exception_ptr*,St17current_exception*,St17rethrow_exception*,TIDi*,TIDs*}
    _ZTIPD*]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.4", "_ZTID{d*,e*,f*}" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.5", [[
    _Z{NSt16nested_exception*,St11_Hash_bytes*,St15_Fnv_hash_bytes*,TIDn*,TIPn*,TIPo*,TISt16nested_exception*}
    _ZT{In*,Io*,VSt16nested_exception*}]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.6", [[
    __cxa_{allocate_dependent_exception,deleted_virtual,free_dependent_exception}]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.7", "__cxa_thread_atexit" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.8", [[
    _ZN{KSt16bad_array_length*,KSt20bad_array_new_length*,St16bad_array_length*,St20bad_array_new_length*}
    _ZT{ISt16bad_array_length*,ISt20bad_array_new_length*,SSt16bad_array_length*,SSt20bad_array_new_length*}
    _ZTVSt{16bad_array_length*,20bad_array_new_length*} __cxa_throw_bad_array_{length,new_length}]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.9", "_ZTS{Pn*,Po*,n*,o*}" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.10", [[
    _ZGTtNKSt{13bad_exception*,9exception*} _ZN9__gnu_cxx9__freeres*]] },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.11", "__cxa_init_primary_exception" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.12", "_ZTIDu*" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.14", "_ZTI{DF*,u6*}" },
  { library = "libstdc++.so.6", since = "CXXABI_1.3.15", "__cxa_call_terminate" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.9", [[
    _ZNKSt{10bad_typeid*,13bad_exception*,8bad_cast*,9bad_alloc*}
    _Z{NSt6__norm*,St16__ostream_insert*,St21__copy_streambufs_eof*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.10", [[
    _ZN{14__gnu_parallel9_Settings*,St3tr1*,St8__detail*,St9__cxx1998*} _ZSt17__verify_grouping*]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.11", [[
    _ZNKSt1{0error_code*,0lock_error*,4error_category*}
    _ZNSt{12system_error*,18condition_variable*,22condition_variable_any*,6chrono*,6thread*}
    _Z{NVSt9__atomic0*,St10adopt_lock*,St10defer_lock*,St11__once_call*,St11try_to_lock*,St15__once_callable*}
    _ZSt{15system_category*,16generic_category*,20__throw_system_error*}
    _ZTISt1{0lock_error*,2system_error*,4error_category*} _ZTSSt1{0lock_error*,2system_error*,4error_category*}
    _ZTVSt1{0lock_error*,2system_error*,4error_category*} __atomic_flag_{for_address,wait_explicit} __once_proxy
    atomic_flag_{clear_explicit,test_and_set_explicit}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.14", [[
    _Z{NKSt12future_error*,NSt12future_error*,NSt9__atomic0*,St15future_category*,St20__throw_future_error*}
    _Z{St25__throw_bad_function_call*,TISt12future_error*,TSSt12future_error*,TVSt12future_error*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.15", [[
    _ZN{KSt12bad_weak_ptr*,St11regex_error*,St12bad_weak_ptr*,St12placeholders*,St13__future_base*}
    _ZNSt1{4error_category*,7bad_function_call*}
    _Z{St19__throw_regex_error*,TINSt13__future_base*,TISt11regex_error*,TISt12bad_weak_ptr*}
    _ZT{ISt17bad_function_call*,VNSt13__future_base*,VSt11regex_error*,VSt12bad_weak_ptr*,VSt17bad_function_call*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.17", [[
    _ZN11__gnu_debug{25_Safe_local_iterator_base*,30_Safe_unordered_container_base*} _ZTSNSt13__future_base*]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.18", [[
    _ZN{KSt17bad_function_call*,KSt8__detail*,St11this_thread*,St13random_device*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.20", [[
    _ZSt{13get_terminate*,14get_unexpected*,15get_new_handler*,24__throw_out_of_range_fmt*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.21", [[
    _ZGVNSt7__cxx11{10moneypunct*,7collate*,8messages*,8numpunct*,8time_get*,9money_get*,9money_put*}
    _ZNKSt{19__codecvt_utf8_base*,20__codecvt_utf16_base*,25__codecvt_utf8_utf16_base*,3_V2*}
    _ZNKSt7__cxx111{0moneypunct*,2basic_string*,5basic_stringbuf*,8basic_stringstream*,9basic_istringstream*}
    _ZNKSt7__cxx11{19basic_ostringstream*,7collate*,8messages*,8numpunct*,8time_get*,9money_get*,9money_put*}
    _ZNSt{10_Sp_locker*,19__codecvt_utf8_base*,20__codecvt_utf16_base*,25__codecvt_utf8_utf16_base*}
    _ZNSt{28__atomic_futex_unsigned_base*,3_V2*,7__cxx1110moneypunct*,7__cxx1112basic_string*}
    _ZNSt7__cxx111{4collate_byname*,5basic_stringbuf*,5messages_byname*,5numpunct_byname*,5time_get_byname*}
    _ZNSt7__cxx111{7moneypunct_byname*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZNSt7__cxx11{7collate*,8messages*,8numpunct*,8time_get*,9money_get*,9money_put*}
    _Z{St17iostream_category*,St25notify_all_at_thread_exit*,TINSt3_V2*,TINSt7__cxx1110moneypunct*}
    _ZTINSt7__cxx111{4collate_byname*,5basic_stringbuf*,5messages_byname*,5numpunct_byname*,5time_get_byname*}
    _ZTINSt7__cxx111{7moneypunct_byname*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZTINSt7__cxx11{7collate*,8messages*,8numpunct*,8time_get*,9money_get*,9money_put*}
    _ZTISt{19__codecvt_utf8_base*,20__codecvt_utf16_base*,25__codecvt_utf8_utf16_base*}
    _ZTSNSt7__cxx111{0moneypunct*,4collate_byname*,5basic_stringbuf*,5messages_byname*,5numpunct_byname*}
    _ZTSNSt7__cxx111{5time_get_byname*,7moneypunct_byname*,8basic_stringstream*,9basic_istringstream*}
    _ZTSNSt7__cxx11{19basic_ostringstream*,7collate*,8messages*,8numpunct*,8time_get*,9money_get*,9money_put*}
    _ZTSSt{19__codecvt_utf8_base*,20__codecvt_utf16_base*,25__codecvt_utf8_utf16_base*}
    _ZTTNSt7__cxx111{8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZTVNSt{3_V2*,7__cxx1110moneypunct*,7__cxx1114collate_byname*,7__cxx1115basic_stringbuf*}
    _ZTVNSt7__cxx111{5messages_byname*,5numpunct_byname*,5time_get_byname*,7moneypunct_byname*}
    _ZTVNSt7__cxx11{18basic_stringstream*,19basic_istringstream*,19basic_ostringstream*,7collate*,8messages*}
    _ZTVNSt7__cxx11{8numpunct*,8time_get*,9money_get*,9money_put*}
    _ZTVSt{19__codecvt_utf8_base*,20__codecvt_utf16_base*,25__codecvt_utf8_utf16_base*}
    _ZThn{16_NSt7__cxx1118basic_stringstream*,8_NSt7__cxx1118basic_stringstream*}
    _ZTv0_n12_NSt7__cxx111{8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZTv0_n24_NSt7__cxx111{8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.22", [[
    _ZGTtN{KSt11logic_error*,KSt13runtime_error*,St11logic_error*,St11range_error*,St12domain_error*}
    _ZGTtNSt1{2length_error*,2out_of_range*,3runtime_error*,4overflow_error*,5underflow_error*,6invalid_argument*}
    _Z{St19uncaught_exceptions*,TINSt6thread*,TSNSt6thread*,TVNSt6thread*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.25", "_ZNKSt13random_device*" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.26", [[
    _ZN{KSt10filesystem*,St10filesystem*,St12__shared_ptr*,St19_Sp_make_shared_tag*,St3pmr*}
    _ZTINSt{10filesystem*,3pmr*} _ZTVNSt10filesystem*]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.28", "_ZT{SNSt3pmr*,VNSt3pmr*}" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.29", [[
    _ZNKRSt7__cxx111{5basic_stringbuf*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZNOSt7__cxx111{5basic_stringbuf*,8basic_stringstream*,9basic_istringstream*,9basic_ostringstream*}
    _ZSt{17__istream_extract*,28__throw_bad_array_new_length*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.30", "_ZNSt16__time_get_state* _ZSt21__glibcxx_assert_fail*" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.31", [[
    _ZNKSt{12__shared_ptr*,6chrono*}
    _ZSt2{0__to_chars_float16_t*,1__to_chars_bfloat16_t*,2__from_chars_float16_t*,3__from_chars_bfloat16_t*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.32", "_ZSt21ios_base_library_init*" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.34", "_ZNSt{12__sso_string*,8__format*}" },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.35", [[
    _Z{GIW3*,NK11__gnu_debug19_Safe_sequence_base*,NK11__gnu_debug30_Safe_unordered_container_base*}
    _Z{NKSt12__cow_string*,NSt12__cow_string*,St19__syncbuf_get_mutex*}]] },
  { library = "libstdc++.so.6", since = "GLIBCXX_3.4.36", "_ZNKSt16basic_format_arg*" },
  { library = "libmvec.so.1", since = "GLIBC_2.22", "_ZGV*" },
  { library = "libatomic.so.1", "__atomic_* atomic_*" },
  { library = "libexpat.so.1", "X*" },
  { library = "libGL.so.1", "gl*" },
  { library = "libglib-2.0.so.0", "__glib_* g_* glib_*" },
  { library = "libgobject-2.0.so.0", "g_*" },
  { library = "libgthread-2.0.so.0", "g_*" },
  { library = "libICE.so.6", "Ice* _Ice*" },
  { library = "libSM.so.6", "Sm{*,c*,s*} _Sm{c*,s*}" },
  { library = "libX11.so.6", "Key* X* _{Utf*,X*,conv_*,qfree*} read_* xlocaledir*" },
  { library = "libXext.so.6", "D* X* _X*" },
  { library = "libXrender.so.1", "X*" },
  { musl = true, [[
    _IO_{feof_unlocked,ferror_unlocked,getc_unlocked,putc_unlocked}
    __{_environ,adjtimex_time64,aeabi_read_tp,clock_getres_time64,cnd_timedwait_time64,dls2b,dls3,dlsym_time64}
    __f{getwc_unlocked,lt_rounds,putwc_unlocked,readahead,readptr,readptrinc,seterr,stat_time64,statat_time64}
    __f{time64,utimens_time64,utimes_time64,utimesat_time64} __get{itimer_time64,rusage_time64,timeofday_time64}
    __{lgammal_r,longjmp,lstat_time64,lutimes_time64,mtx_timedlock_time64,nanosleep_time64,nl_langinfo,optpos}
    __{optreset,ppoll_time64,pselect_time64,pthread_cond_timedwait_time64,pthread_mutex_timedlock_time64}
    __pthread_rwlock_timed{rdlock_time64,wrlock_time64}
    __{pthread_timedjoin_np_time64,recvmmsg_time64,sched_rr_get_interval_time64,select_time64}
    __se{m_timedwait_time64,mtimedop_time64,titimer_time64,tjmp,ttimeofday_time64}
    __s{igtimedwait_time64,tat_time64,time64,trerror_l,trtoimax_internal,trtoumax_internal}
    __{thrd_sleep_time64,timegm_time64,timespec_get_time64,utimensat_time64,utimes_time64} _dl_debug_{addr,state}
    _{dlstart,fini,init,ns_flagdata} at_quick_exit crypt{,_r} encrypt fgetln fpurge getdents h_errno issetugid
    membarrier optreset posix_{close,getdents} riscv_flush_icache setkey sigsetjmp tcgetwinsize tcsetwinsize]] },
}

return M
